// Keys, requests and chains for the tests, made with the package's own signing functions.
import { emptyPayload, unwrap } from '@quorate/engine-api'
import { expect } from 'vitest'
import { approvalDigests } from '../src/authorization/approval.js'
import { draftBlock, encodeCertifiedBlock } from '../src/chain/block.js'
import { decodeChange } from '../src/chain/change.js'
import { signReadiness } from '../src/chain/readiness.js'
import { encodeDoubleVote } from '../src/consensus/double-vote.js'
import { signVote } from '../src/consensus/vote.js'
import {
  admission,
  createContext,
  decodeVote,
  encodeCertificate,
  handoffOf,
  requestAdmission,
  requestRemoval,
  signingKey,
  validatorId,
} from '../src/index.js'
import { byVoter } from '../src/quorum.js'

export const backEnds = ['fast', 'portable']
export const hex = (bytes) => Buffer.from(bytes).toString('hex')
export const fromHex = (text) => new Uint8Array(Buffer.from(text, 'hex'))
export const idOf = (byte) => `0x${hex(new Uint8Array(32).fill(byte))}`
export const range = (length, from = 0) => Array.from({ length }, (_, index) => from + index)
/** `ok`, or the code of the refusal. */
export const codeOf = (verdict) => (verdict.ok ? 'ok' : verdict.code)
export const withCode = (code) => expect.objectContaining({ code })

/** Test key `n`, which also serves as its own seat when signing. */
export const keys = range(48).map((n) => {
  const seed = new Uint8Array(32).fill(n + 1)
  const key = signingKey(seed)
  const id = validatorId(key.publicKey)
  return { ...key, seed, id, idBytes: fromHex(id.slice(2)) }
})
export const candidate = keys[40]

export function flipBit(bytes, bit) {
  const copy = Uint8Array.from(bytes)
  copy[bit >> 3] ^= 1 << (bit & 7)
  return copy
}

export function overwrite(bytes, offset, part) {
  const copy = Uint8Array.from(bytes)
  copy.set(part, offset)
  return copy
}

/** Keys from 0 on are seated with these weights, and the next `standby` are on standby. */
export function contextOf(weights, { standby = 0, ...place } = {}) {
  return createContext({
    chainId: 7,
    genesis: idOf(1),
    height: 5n,
    parent: idOf(2),
    seats: weights.map((weight, n) => ({ publicKey: keys[n].publicKey, weight: BigInt(weight) })),
    standby: range(standby, weights.length).map((n) => ({ publicKey: keys[n].publicKey, weight: 100n })),
    ...place,
  })
}

/** An approval by any key, seated or not. */
export function approvalBy(n, request) {
  const signature = keys[n].sign(approvalDigests(request)(keys[n].idBytes))
  return { kind: request.kind, requestId: request.id, voter: keys[n].id, signature }
}

export function certificateBy(signers, request) {
  return { request, approvals: byVoter(signers.map((n) => approvalBy(n, request))) }
}

export function voteBy(n, { chainId, height, committeeRoot }, phase, round, block, more = {}) {
  const ballot = { chainId, height, committeeRoot, phase, round, block, ...more }
  return unwrap(decodeVote(signVote(keys[n], keys[n], ballot)))
}

export function votesBy(signers, context, phase, round, block) {
  const votes = signers.map((n) => voteBy(n, context, phase, round, block))
  const { chainId, height, committeeRoot } = context
  return { chainId, height, committeeRoot, phase, round, block, signatures: byVoter(votes) }
}

export function settingsOf(weights, more = {}) {
  return {
    chainId: 7,
    startMs: 0,
    blockMs: 1000,
    timeoutMs: 1000,
    newcomerWeight: '3',
    validators: weights.map((weight, n) => ({ publicKey: hex(keys[n].publicKey), weight })),
    ...more,
  }
}

/** A chain that is extended by hand, through the engine's own `decode`, `apply` and `verify`. */
export async function chainOf(weights, settings = {}) {
  const engine = await admission.create(settingsOf(weights, settings))
  const chain = {
    engine,
    genesis: engine.genesis.state.genesis,
    head: engine.genesis,
    blocks: [],
    entries: [engine.genesis],
    ancestor: (_descendant, height) => chain.entries[Number(height)],
    get context() {
      return chain.head.state.context
    },
    get seated() {
      return chain.context.committee.seats.map(({ id }) => keys.findIndex((key) => key.id === id))
    },
    stored: (height) => chain.blocks[Number(height) - 1],
    handoff: (height) => unwrap(handoffOf(chain.stored(height))),
    certify: (request, signers = chain.seated) =>
      unwrap(decodeChange(encodeCertificate(certificateBy(signers, unwrap(request))))),
    admit: (n, signers) => chain.certify(requestAdmission(keys[n], chain.context), signers),
    remove: (n, signers) => chain.certify(requestRemoval(keys[n].publicKey, chain.context), signers),
    ready: (n, more = {}) => unwrap(decodeChange(signReadiness(keys[n], { ...chain.context, ...more }))),
    doubleVote(n, more = {}) {
      const [one, other] = [undefined, idOf(9)].map((block) =>
        voteBy(n, chain.context, 'prevote', 0, block, more),
      )
      return unwrap(decodeChange(encodeDoubleVote(one, other)))
    },
    draft: (changes = [], more = {}) =>
      draftBlock(chain.head.state, {
        timeMs: chain.head.header.timeMs + chain.genesis.blockMs,
        author: chain.context.committee.seats[0].id,
        payload: emptyPayload,
        changes,
        ...more,
      }),
    seal: (block, signers = chain.seated) =>
      encodeCertifiedBlock({
        ...block,
        votes: votesBy(signers, chain.context, 'precommit', 0, block.header.id),
      }),
    /** Gives `ok` and moves the head, or gives the code of the refusal. */
    offer(bytes) {
      const wire = engine.decode(bytes)
      const entry = wire.ok ? engine.apply(chain.head, wire.value.block) : wire
      if (!entry.ok) return entry.code
      if (engine.verify(entry.unverified).includes(false)) return 'bad-signature'
      chain.head = entry.value
      chain.blocks.push(bytes)
      chain.entries.push(entry.value)
      return 'ok'
    },
    attempt: (...changes) => chain.offer(chain.seal(chain.draft(changes))),
    extend(...changes) {
      expect(chain.attempt(...changes)).toBe('ok')
      return chain
    },
  }
  return chain
}
