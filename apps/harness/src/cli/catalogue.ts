import type { Command } from 'commander'

/** Gives a command its arguments, options, subcommands and action. */
export interface CommandModule {
  define(command: Command): void
}

interface Listing {
  readonly name: string
  readonly summary: string
  readonly load: () => Promise<CommandModule>
}

/** Every top-level command. Only the one that is called gets loaded. */
export const commands: readonly Listing[] = [
  {
    name: 'compare',
    summary: 'simulate all four engines under one load and one set of faults',
    load: () => import('../commands/compare.js'),
  },
  { name: 'run', summary: 'simulate one engine', load: () => import('../commands/run.js') },
  {
    name: 'fuzz',
    summary: 'search seeded networks and faults for a violation',
    load: () => import('../commands/fuzz.js'),
  },
  {
    name: 'replay',
    summary: 'run a scenario again and print its trace',
    load: () => import('../commands/replay.js'),
  },
  { name: 'init', summary: 'write a network file and fresh keys', load: () => import('../commands/init.js') },
  { name: 'node', summary: 'run one node of a network', load: () => import('../commands/node.js') },
  {
    name: 'devnet',
    summary: 'run every node of a network on this machine',
    load: () => import('../commands/devnet.js'),
  },
  { name: 'export', summary: "write a node's chain to a file", load: () => import('../commands/export.js') },
  { name: 'verify', summary: 'check an exported chain offline', load: () => import('../commands/verify.js') },
  {
    name: 'clique',
    summary: 'audit and diagnose Clique chains and genesis files',
    load: () => import('../commands/clique/index.js'),
  },
  {
    name: 'leios',
    summary: 'make and check Leios keys, committees, votes and certificates',
    load: () => import('../commands/leios/index.js'),
  },
  {
    name: 'sortition',
    summary: 'plan a Fait Accompli committee and its quorum',
    load: () => import('../commands/sortition/index.js'),
  },
  {
    name: 'admission',
    summary: 'request, approve and submit a change of validators',
    load: () => import('../commands/admission/index.js'),
  },
]
