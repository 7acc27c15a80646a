// A node's part in changes of membership that need no files. A request names one height, so an operator's
// order stands for a while, and the node signs afresh for each height until the change is in a block.
import type { Id } from '@quorate/engine-api'
import { QuorateError, unwrap } from '@quorate/engine-api/basics'
import { type Approval, signApproval } from '../authorization/approval.js'
import { encodeCertificate } from '../authorization/certificate.js'
import { type Endorsement, encodeEndorsement } from '../authorization/endorsement.js'
import {
  encodeRequest,
  type Request,
  type RequestKind,
  requestAdmission,
  requestRemoval,
} from '../authorization/request.js'
import { type Change, decodeChange } from '../chain/change.js'
import { type ChainState, findMember } from '../chain/membership.js'
import { signReadiness } from '../chain/readiness.js'
import { maxRoster } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { validatorId } from '../crypto/hash.js'
import { byVoter } from '../quorum.js'

/** An operator's standing order: to approve a change, or for the node's own key to ask for admission. */
export interface Order {
  readonly kind: RequestKind
  readonly subject: Id
  readonly untilMs: number
}

/** Anyone can make up candidates, so only this many that no operator here has named are remembered. */
const maxUnorderedRequests = 64

/** Orders are never written down, as approving leaves the journal unchanged. A restart ends them. */
export class Agenda {
  readonly orders = new Map<Id, Order>()
  /** The latest request of each candidate at this height. */
  readonly requests = new Map<Id, Request>()
  /** What this node has said at this height, by subject. */
  readonly said = new Map<Id, Uint8Array>()
  readonly #signer: { readonly key: SigningKey; readonly id: Id } | undefined
  readonly #options: CryptoOptions
  /** By request id, then by voter. */
  readonly #approvals = new Map<Id, Map<Id, Approval>>()
  /** By voter: how many requests it has approved at this height. */
  readonly #approvalCounts = new Map<Id, number>()

  constructor(key: SigningKey | undefined, options: CryptoOptions) {
    this.#signer = key && { key, id: validatorId(key.publicKey) }
    this.#options = options
  }

  /** Throws, and changes nothing, if this node could not carry the order out. */
  order(order: Order, { context, membership }: ChainState): void {
    const { kind, subject } = order
    const self = this.#signer?.id
    const asks = kind === 'admission' && subject === self
    if (kind === 'admission' && context.roster.has(subject)) {
      throw new QuorateError('already-in-roster', `${subject} is already in the roster`)
    }
    if (!asks && !(self && context.committee.seatOf.has(self))) {
      throw new QuorateError('unknown-voter', 'this node holds no seat, so its approval would add no power')
    }
    if (kind === 'removal') {
      const member = findMember(membership, subject)
      if (!member) throw new QuorateError('not-in-roster', `${subject} is not in the roster`)
      unwrap(requestRemoval(member.publicKey, context))
    } else if (context.roster.size >= maxRoster) {
      throw new QuorateError('roster-full', `the roster already has ${maxRoster} validators`)
    }
    this.orders.set(subject, order)
  }

  /** Forgets the last height, and the orders that it fulfilled. */
  enter({ context }: ChainState): void {
    for (const forgotten of [this.requests, this.said, this.#approvals, this.#approvalCounts])
      forgotten.clear()
    for (const { kind, subject } of this.orders.values()) {
      if (context.roster.has(subject) === (kind === 'admission')) this.orders.delete(subject)
    }
  }

  hearRequest(request: Request): void {
    const wanted = this.orders.has(request.subject) || this.requests.size < maxUnorderedRequests
    if (wanted && request.kind === 'admission') this.requests.set(request.subject, request)
  }

  /** Counts a verified approval, and returns the certificate if there is now a quorum. */
  hearApproval({ approval, request }: Endorsement, { context }: ChainState): Change | undefined {
    this.hearRequest(request)
    const approvals = this.#approvals.get(request.id) ?? new Map<Id, Approval>()
    const count = this.#approvalCounts.get(approval.voter) ?? 0
    if (approvals.has(approval.voter) || count >= maxRoster) return undefined
    this.#approvalCounts.set(approval.voter, count + 1)
    this.#approvals.set(request.id, approvals.set(approval.voter, approval))
    const { seats, quorum } = context.committee
    if (seats.reduce((sum, { id, weight }) => (approvals.has(id) ? sum + weight : sum), 0n) < quorum)
      return undefined
    return unwrap(decodeChange(encodeCertificate({ request, approvals: byVoter([...approvals.values()]) })))
  }

  /** What the node has to say at this height and has not said yet. */
  speak(state: ChainState, nowMs: number): Uint8Array[] {
    const fresh: Uint8Array[] = []
    const say = (subject: Id, bytes: Uint8Array | undefined): void => {
      if (!bytes) return
      this.said.set(subject, bytes)
      fresh.push(bytes)
    }
    for (const order of this.orders.values()) {
      if (order.untilMs <= nowMs) this.orders.delete(order.subject)
      else if (!this.said.has(order.subject)) say(order.subject, this.#carryOut(order, state))
    }
    const signer = this.#signer
    if (signer && !this.said.has(signer.id) && this.#hasSeatWaiting(signer.id, state)) {
      say(signer.id, signReadiness(signer.key, state.context))
    }
    return fresh
  }

  #hasSeatWaiting(self: Id, { context: { committee, roster }, genesis }: ChainState): boolean {
    return (
      committee.seats.length < Math.min(roster.size, genesis.seats) &&
      roster.has(self) &&
      !committee.seatOf.has(self)
    )
  }

  #carryOut({ kind, subject }: Order, { context, membership }: ChainState): Uint8Array | undefined {
    if (!this.#signer) return undefined
    const { key, id } = this.#signer
    if (kind === 'admission' && subject === id) {
      const own = requestAdmission(key, context)
      return own.ok ? encodeRequest(own.value) : undefined
    }
    const member = findMember(membership, subject)
    const removal = kind === 'removal' && member ? requestRemoval(member.publicKey, context) : undefined
    const request = removal?.ok ? removal.value : this.requests.get(subject)
    if (!request || !context.committee.seatOf.has(id)) return undefined
    const approval = signApproval(key, request, context, this.#options)
    return approval.ok ? encodeEndorsement({ approval: approval.value, request }) : undefined
  }
}
