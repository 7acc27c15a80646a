version: 1
name: Clique's two-two split under EIP-3436
description: >
  The history of clique-deadlock, in which two chains end with the same total difficulty. EIP-3436
  gives every node the same choice between them, so one side gives its chain up and sealing goes on.
engine: clique
nodes: 4
duration: 4m
engines:
  clique:
    settings: { ties: eip-3436 }
steps:
  - { at: 27s, for: 30s, do: partition, groups: [[0, 2], [1, 3]] }
