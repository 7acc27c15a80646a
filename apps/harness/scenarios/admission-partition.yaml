version: 1
name: An admission during a partition
description: >
  Node 4 asks to join four equal validators while they are split two and two. Three approve, but
  neither side holds more than two thirds of the power, so there is no certificate and no block either.
  After the network heals the approvals meet, a block admits node 4, and it goes on to propose blocks.
engine: admission
stakes: [1, 1, 1, 1, 0]
blockTime: 2s
duration: 80s
steps:
  - { at: 10s, for: 30s, do: partition, groups: [[0, 1, 4], [2, 3]] }
  - { at: 15s, do: command, node: 4, method: admission_request }
  - { at: 20s, do: command, node: 0, method: admission_approve, params: { candidate: "$node:4" } }
  - { at: 20s, do: command, node: 1, method: admission_approve, params: { candidate: "$node:4" } }
  - { at: 20s, do: command, node: 2, method: admission_approve, params: { candidate: "$node:4" } }
