version: 1
description: A corrupted transaction is a new one, and once came back to its sender to be corrupted again without end.
engine: clique
nodes: 7
blockTime: 2s
duration: 1m
steps:
  - { at: 0s, for: 30s, do: load, perSecond: 2 }
  - { at: 0s, for: 15s, do: partition, groups: [[0, 1], [2, 3, 4], [5, 6]] }
  - { at: 0s, for: 40s, do: corrupt, nodes: [0, 2] }
