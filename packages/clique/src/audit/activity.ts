import { type Id, present } from '@quorate/engine-api/basics'
import { zeroAddress } from '../header/header.js'
import { isSigner, nextInTurn, type Snapshot } from '../rules/snapshot.js'
import { type CastVote, votesOn } from '../rules/votes.js'

/** A block that added or dropped a signer. */
export interface SignerChange {
  readonly number: number
  readonly address: Id
  readonly added: boolean
  /** The votes that passed it. */
  readonly votes: readonly CastVote[]
  /** The size of the set afterwards. */
  readonly signerCount: number
}

/** What is valid for geth, but that other clients take differently. */
export type Oddity = 'void-vote' | 'zero-address-vote' | 'equal-timestamps'

/** All that reports need of one block. */
export interface BlockRecord {
  readonly number: number
  readonly hash: Id
  /** Absent for the block that the audit starts from. */
  readonly sealer?: Id
  /** Whose turn it was, if somebody else sealed it. */
  readonly missedBy?: Id
  readonly change?: SignerChange
  readonly oddity?: Oddity
}

/** One signer's work, past or present. */
export interface SignerActivity {
  readonly address: Id
  readonly blocks: number
  readonly inTurn: number
  readonly missedTurns: number
  readonly lastBlock: number | null
}

function changeOf(parent: Snapshot, { header, signers }: Snapshot): SignerChange {
  const { number, miner: address, nonce } = header.fields
  const signer = present(header.sealer)
  const added = signers.length > parent.signers.length
  const earlier = votesOn(parent.votes, address).filter((vote) => vote.signer !== signer)
  const votes = (nonce[0] !== 0) === added ? [...earlier, { signer, block: number }] : earlier
  return { number, address, added, votes, signerCount: signers.length }
}

function oddityOf(parent: Snapshot, { header: { fields } }: Snapshot): Oddity | undefined {
  const authorize = fields.nonce[0] !== 0
  if (fields.miner !== zeroAddress) {
    if (authorize === isSigner(parent, fields.miner)) return 'void-vote'
  } else if (authorize) return 'zero-address-vote'
  return fields.timestamp === parent.header.fields.timestamp ? 'equal-timestamps' : undefined
}

export function recordOf(parent: Snapshot | undefined, snapshot: Snapshot): BlockRecord {
  const { hash, sealer, fields } = snapshot.header
  if (!parent) return { number: fields.number, hash }
  const turn = nextInTurn(parent)
  return {
    number: fields.number,
    hash,
    // The same address, but in a string that every record shares.
    sealer: sealer === turn ? turn : sealer,
    missedBy: sealer === turn ? undefined : turn,
    change: snapshot.signers === parent.signers ? undefined : changeOf(parent, snapshot),
    oddity: oddityOf(parent, snapshot),
  }
}

type Counts = { -readonly [Key in keyof SignerActivity]: SignerActivity[Key] }

/** Running totals over one chain, oldest block first. */
export class Activity {
  readonly changes: SignerChange[] = []
  readonly oddities = new Map<Oddity, { readonly first: BlockRecord; readonly count: number }>()
  outOfTurn = 0
  readonly #signers = new Map<Id, Counts>()

  constructor(firstSigners: readonly Id[]) {
    for (const address of firstSigners) this.#of(address)
  }

  /** In ascending order of address. */
  get signers(): SignerActivity[] {
    return [...this.#signers.keys()].sort().map((address) => ({ ...this.#of(address) }))
  }

  add(record: BlockRecord): void {
    const { number, sealer, missedBy, change, oddity } = record
    if (sealer === undefined) return
    const counts = this.#of(sealer)
    counts.blocks++
    counts.lastBlock = number
    if (missedBy === undefined) counts.inTurn++
    else {
      this.outOfTurn++
      this.#of(missedBy).missedTurns++
    }
    if (change) {
      this.changes.push(change)
      this.#of(change.address)
    }
    if (oddity) {
      const { first = record, count = 0 } = this.oddities.get(oddity) ?? {}
      this.oddities.set(oddity, { first, count: count + 1 })
    }
  }

  /** A copy that has also seen `records`. */
  extended(records: readonly BlockRecord[]): Activity {
    const copy = new Activity([])
    for (const change of this.changes) copy.changes.push(change)
    for (const [oddity, seen] of this.oddities) copy.oddities.set(oddity, seen)
    for (const [address, counts] of this.#signers) copy.#signers.set(address, { ...counts })
    copy.outOfTurn = this.outOfTurn
    for (const record of records) copy.add(record)
    return copy
  }

  #of(address: Id): Counts {
    let counts = this.#signers.get(address)
    if (!counts) {
      counts = { address, blocks: 0, inTurn: 0, missedTurns: 0, lastBlock: null }
      this.#signers.set(address, counts)
    }
    return counts
  }
}
