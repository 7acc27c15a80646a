import type { Id } from '@quorate/engine-api'
import type { Endorsement } from '../authorization/endorsement.js'
import type { Request } from '../authorization/request.js'
import type { CertifiedBlock } from '../chain/block.js'
import type { Change } from '../chain/change.js'
import type { ChainState } from '../chain/membership.js'
import type { Proposal } from '../consensus/proposal.js'
import type { Vote } from '../consensus/vote.js'

/** What nodes gossip besides blocks. */
export type Note =
  | { readonly kind: 'vote'; readonly vote: Vote; readonly turn: string }
  | { readonly kind: 'proposal'; readonly proposal: Proposal }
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
