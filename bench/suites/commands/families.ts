import { type Crypto, toId } from '@quorate/engine-api/basics'
import { period } from '../clique/chains.js'
import {
  poolId,
  rbHash,
  writeAccounts,
  writeDossier,
  writeElection,
  writeHandoffs,
  writeHeaders,
  writePools,
  writeScenario,
} from './inputs.js'

/** Commands that read the same input. */
export interface Family {
  /** The smaller size, in `unit`. */
  readonly size: number
  readonly unit: string
  readonly crypto?: Crypto
  write?(folder: string, size: number): unknown
  /** By the row's name, the words after `quorate`. `OUT` is a file or folder to create. */
  lines(size: number): Readonly<Record<string, string>>
}

const anchors = 'genesis.bin validators.bin'

const election: Omit<Family, 'size'> = {
  unit: 'seats',
  write: writeElection,
  lines: (seats) => ({
    'leios certify': `leios certify votes.cbor --stake stake.csv --size ${seats}`,
    'leios verify': `leios verify cert.cbor --stake stake.csv --size ${seats} --rb-hash ${toId(rbHash)}`,
  }),
}

const headers: Omit<Family, 'size'> = {
  unit: 'headers',
  write: writeHeaders,
  lines: () => ({
    'clique audit of JSON Lines': `clique audit chain.jsonl --period ${period}`,
    'clique snapshot': `clique snapshot chain.rlp --period ${period}`,
    'clique diagnose': `clique diagnose chain.rlp chain.rlp --period ${period}`,
  }),
}

const dossier: Omit<Family, 'size'> = {
  unit: 'seats',
  write: writeDossier,
  lines(seats) {
    const approvals = Array.from({ length: seats }, (_item, seat) => `${seat}.approval`).join(' ')
    return {
      'admission assemble': `admission assemble ${anchors} request.bin OUT ${approvals}`,
      'admission verify': `admission verify ${anchors} request.bin certificate.bin`,
    }
  },
}

const handoffs: Omit<Family, 'size'> = {
  unit: 'blocks, a handoff in three',
  write: writeHandoffs,
  lines: (height) => ({
    'admission request': `admission request ${anchors} candidate.seed ${height} OUT chain.bin`,
  }),
}

function onBothBackEnds(family: Omit<Family, 'size'>, fast: number, portable: number): Family[] {
  return [
    { ...family, crypto: 'fast', size: fast },
    { ...family, crypto: 'portable', size: portable },
  ]
}

export const families: readonly Family[] = [
  {
    size: 2800,
    unit: 'pools',
    write: writePools,
    lines: () => ({
      'leios seat': `leios seat --pool ${poolId} --stake stake.csv --size 900`,
      'sortition odds': `sortition odds --pool ${poolId} --stake stake.csv`,
    }),
  },
  {
    size: 8,
    unit: 'sizes',
    write: (folder) => writePools(folder, 2800),
    lines: (sizes) => ({
      'sortition plan with page': `sortition plan --stake stake.csv --size 501..1300:${800 / sizes} --report OUT`,
    }),
  },
  ...onBothBackEnds(election, 20, 3),
  ...onBothBackEnds(headers, 300, 15),
  {
    size: 300,
    unit: 'signers and accounts',
    write: writeAccounts,
    lines: () => ({ 'clique genesis': 'clique genesis genesis.json' }),
  },
  ...onBothBackEnds(dossier, 3, 3),
  ...onBothBackEnds(handoffs, 30, 30),
  { size: 2, unit: 'nodes', lines: (nodes) => ({ init: `init --engine leios --nodes ${nodes} OUT` }) },
  { size: 1, unit: 'minutes', write: writeScenario, lines: () => ({ replay: 'replay scenario.json' }) },
]
