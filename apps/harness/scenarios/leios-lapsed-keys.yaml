version: 1
name: Leios keys lapse below the quorum
description: >
  Voting keys last three epochs of 30 seconds here. Pools 0 to 2 rotate theirs, and 3 and 4 forget.
  From 90 seconds on their seats are keyless but keep their weight, so the votes reach 60% of the stake
  against a quorum of 75%. Ranking blocks go on, and no endorser block is certified. Pool 3 registers a
  new key at 2 minutes, and certificates return two epochs later, when it counts.
engine: leios
nodes: 5
blockTime: 2s
duration: 3m30s
engines:
  leios:
    settings: { maxBlockBytes: 1000, slotsPerKesPeriod: 300, maxKesEvolutions: 1 }
steps:
  - { at: 0s, do: load, perSecond: 10 }
  - { at: 35s, do: command, node: 0, method: key_rotate }
  - { at: 35s, do: command, node: 1, method: key_rotate }
  - { at: 35s, do: command, node: 2, method: key_rotate }
  - { at: 95s, do: command, node: 0, method: key_rotate }
  - { at: 95s, do: command, node: 1, method: key_rotate }
  - { at: 95s, do: command, node: 2, method: key_rotate }
  - { at: 2m, do: command, node: 3, method: key_rotate }
