version: 1
name: Sample
description: Every key and every step.
engine: clique
seed: 7
nodes: 5
stakes: [ 4, 3, 2, "1", 0 ]
duration: 10m
blockTime: 2s
committeeSize: 4
crypto: portable
sharing: false
settings: { epoch: 60 }
link: { latency: 20ms, jitter: 5ms }
limits: { rollbackBlocks: 100 }
steps:
  - { at: 0s, for: 1m, do: load, perSecond: 2, bytes: 100, lifetime: 10m, nodes: [ 0, 1 ] }
  - { at: 5s, do: join, nodes: 4 }
  - { at: 10s, for: 10s, do: link, nodes: 1, latency: 100ms, jitter: 10ms, loss: 0.1, duplicate: 0.1, reorder: 0.1, bytesPerSecond: 100000 }
  - { at: 30s, do: partition, groups: [ [ 0, 1 ], [ 2, 3 ] ] }
  - { at: 35s, do: cut, from: 0, to: [ 1 ] }
  - { at: 40s, do: heal }
  - { at: 50s, for: 10s, do: skew, nodes: 2, by: -2s }
  - { at: 1m, do: crash, nodes: [ 1 ], when: signing }
  - { at: 1m10s, do: restart, nodes: 1 }
  - { at: 2m, for: 5s, do: ambush, down: 2s }
  - { at: 3m, do: stake, node: 0, stake: "5" }
  - { at: 4m, for: 10s, do: twin, nodes: 3 }
  - { at: 5m, for: 10s, do: silence, nodes: 3, to: [ 0 ] }
  - { at: 6m, for: 10s, do: withhold, nodes: 3 }
  - { at: 7m, for: 10s, do: delay, nodes: 3, by: 1s }
  - { at: 8m, for: 10s, do: corrupt, nodes: 3, share: 0.5 }
  - { at: 9m, for: 10s, do: replay, nodes: 3, share: 0.5 }
engines: { clique: { blockTime: 1s, committeeSize: 3, settings: { epoch: 70 }, steps: [ { at: 20s, do: command, node: 0, method: clique_propose, params: [ $node:4, true ] } ] } }
