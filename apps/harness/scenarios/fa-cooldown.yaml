version: 1
name: A Fait Accompli cool-down
description: >
  Two of five equal pools go down for 10 seconds. The other three hold 60% of the stake against a quorum
  of 75%, so a round ends with no certificate and voting stops. The chain grows on without boosts. Voting
  does not resume when the two return, but only once the cool-down has run its course.
engine: fa-sortition
nodes: 5
blockTime: 2s
duration: 80s
steps:
  - { at: 0s, do: load, perSecond: 2 }
  - { at: 30s, for: 10s, do: crash, nodes: [3, 4] }
