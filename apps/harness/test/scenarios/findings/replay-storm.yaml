version: 1
description: Three nodes replay requests to each other, and each answer once led to several more.
engine: leios
seed: 383
crypto: modelled
nodes: 6
stakes: [125, 512, 1000, 729, 1728, 64]
committeeSize: 5
blockTime: 2s
settings: { maxBlockBytes: 400 }
duration: 2m10s
steps:
  - { at: 0s, for: 40s, do: load, perSecond: 4, bytes: 71 }
  - { at: 1.505s, for: 19.871s, do: cut, from: [1], to: [0, 1, 2, 4, 5] }
  - { at: 8.953s, for: 8.251s, do: partition, groups: [[0, 2, 3], [1, 4, 5]] }
  - { at: 8.97s, for: 30.242s, do: replay, nodes: [0, 1, 3], share: 1 }
  - { at: 15.27s, for: 2.777s, do: replay, nodes: [0], share: 0.2 }
  - { at: 24.49s, for: 2.624s, do: replay, nodes: [0, 3], share: 1 }
  - { at: 24.508s, for: 817ms, do: replay, nodes: [0, 1, 3], share: 1 }
  - { at: 25.227s, for: 13.587s, do: cut, from: [1], to: [1, 5] }
  - { at: 25.334s, for: 13.66s, do: partition, groups: [[1, 3, 5], [0, 2, 4]] }
  - { at: 33.174s, for: 381ms, do: partition, groups: [[0, 2], [3, 5], [1, 4]] }
