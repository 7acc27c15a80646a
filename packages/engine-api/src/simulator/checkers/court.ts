import type { Types } from '../../chain/model.js'
import type { Blocks } from '../records/blocks.js'
import type { Transactions } from '../records/transactions.js'
import type { World } from '../world/world.js'
import type { Assumptions } from './assumptions.js'
import type { Finding, Inspection } from './findings.js'

/** What checkers work from: the wire, the nodes' events and their public state, never an engine's insides. */
export interface Court<T extends Types> {
  readonly world: World<T>
  readonly blocks: Blocks<T>
  readonly transactions: Transactions<T>
  readonly assumptions: Assumptions<T>
  flag(finding: Finding): void
}

/** Starts watching a network. It flags faults as they happen, or returns an inspection that finds them, or both. */
export type Checker = <T extends Types>(court: Court<T>) => Inspection | undefined
