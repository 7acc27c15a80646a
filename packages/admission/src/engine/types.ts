import type { Id } from '@quorate/engine-api'
import type { Endorsement } from '../authorization/endorsement.js'
import type { Request, RequestKind } from '../authorization/request.js'
import type { CertifiedBlock } from '../chain/block.js'
import type { Change } from '../chain/change.js'
import type { ChainState } from '../chain/membership.js'
import type { Proposal } from '../consensus/proposal.js'
import type { Vote } from '../consensus/vote.js'

/** What nodes gossip besides blocks. */
export type Note =
  | { readonly kind: 'vote'; readonly vote: Vote; readonly turn: string }
  | { readonly kind: 'proposal'; readonly proposal: Proposal }
  | { readonly kind: 'lock'; readonly block: CertifiedBlock }
  | { readonly kind: 'request'; readonly request: Request }
  | ({ readonly kind: 'approval' } & Endorsement)
  | { readonly kind: 'change'; readonly change: Change }

/** What an operator can tell a node. Each but `resume` and `withdraw` lapses after `forMs`. */
export type Command =
  | { readonly kind: 'hold'; readonly height: bigint; readonly forMs: number }
  | { readonly kind: 'resume' }
  | { readonly kind: 'request'; readonly forMs: number }
  | { readonly kind: 'admission' | 'removal'; readonly subject: Id; readonly forMs: number }
  | { readonly kind: 'withdraw' }

/** A validator's secret. */
export interface AdmissionKeys {
  /** 32 bytes in hex. */
  readonly seed: string
}

/** The admission engine's own types. */
export interface AdmissionTypes {
  block: CertifiedBlock
  state: ChainState
  note: Note
  command: Command
  keys: AdmissionKeys
}

/** The answer to the query `admission_status`. Weights are decimal strings. */
export interface ChainStatus {
  readonly chainId: number
  readonly genesis: Id
  /** Of the last final block. */
  readonly height: number
  readonly head: Id
  readonly lastHandoff: number
  readonly seats: number
  readonly total: string
  readonly quorum: string
  readonly roster: readonly {
    readonly id: Id
    readonly publicKey: string
    readonly weight: string
    readonly seated: boolean
    readonly admittedAt: number
  }[]
}

/** The answer to the query `admission_replica`: what one node is doing about the next block. */
export interface ReplicaStatus {
  readonly validator: Id | null
  readonly height: number
  readonly round: number
  readonly step: 'propose' | 'prevote' | 'precommit'
  readonly hold: { readonly height: number; readonly deadlineMs: number } | null
  readonly journalReleased: boolean
  /** Its operator's standing orders. */
  readonly orders: readonly { readonly kind: RequestKind; readonly subject: Id; readonly untilMs: number }[]
  /** Those who have asked, by gossip, to be admitted at this height. */
  readonly candidates: readonly Id[]
  /** Verified changes that wait for a block. */
  readonly pending: readonly { readonly change: Change['kind']; readonly subject: Id }[]
}
