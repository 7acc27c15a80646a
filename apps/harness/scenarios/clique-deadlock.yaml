version: 1
name: Clique's two-two deadlock
description: >
  Four signers split two and two. Each side seals until the recents rule stops it, and the two chains
  end with the same total difficulty. When the network heals, every node keeps the head that it saw
  first, no signer may seal on its own head, and the chain stops for good. Expect the violation
  no-convergence. clique-eip-3436 is the same history with the tie broken.
engine: clique
nodes: 4
duration: 4m
engines:
  clique:
    settings: { ties: first-seen }
steps:
  - { at: 27s, for: 30s, do: partition, groups: [[0, 2], [1, 3]] }
