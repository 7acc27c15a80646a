import { type Entry, emptyPayload } from '@quorate/engine-api'
import { accept, invalid, packList, type Verdict } from '@quorate/engine-api/basics'
import { type CertifiedBlock, contentFault } from '../chain/block.js'
import type { Genesis } from '../chain/genesis.js'
import { judgeHandoff } from '../chain/handoff.js'
import { type BlockHeader, decodeHeader, encodeHeader } from '../chain/header.js'
import {
  type ChainState,
  decodeMembership,
  encodeMembership,
  genesisState,
  stateAt,
} from '../chain/membership.js'
import { verifyingLater } from '../crypto/signatures.js'
import { Envelope, zeroId } from '../layout.js'
import type { AdmissionTypes } from './types.js'

type ChainEntry = Entry<AdmissionTypes>

const snapshotEnvelope = new Envelope('a snapshot', 'QASNAP01', {})

function entryOf(block: CertifiedBlock, state: ChainState): ChainEntry {
  const { header, payload } = block
  return { header, block, state, author: header.author, weight: 1n, final: true, payload }
}

/** Genesis, or a restored block: a header whose body and votes are not at hand. */
function bareEntry(header: BlockHeader, state: ChainState): ChainEntry {
  const { id, height } = header
  const nothing = new Uint8Array()
  const ballot = { chainId: state.genesis.chainId, height, round: 0, committeeRoot: zeroId, block: id }
  const block: CertifiedBlock = {
    header,
    changes: [],
    payload: emptyPayload,
    parts: { header: encodeHeader(header), changes: nothing, payload: nothing },
    votes: { ...ballot, phase: 'precommit', signatures: [] },
  }
  return entryOf(block, state)
}

export function genesisEntry(genesis: Genesis): ChainEntry {
  const state = genesisState(genesis)
  const header = {
    id: genesis.id,
    parent: zeroId,
    height: 0n,
    timeMs: genesis.startMs,
    author: zeroId,
    lastHandoff: 0n,
    membership: zeroId,
    nextMembership: state.membership.id,
    changesDigest: zeroId,
    payloadDigest: zeroId,
  }
  return bareEntry(header, state)
}

export function applyBlock(parent: ChainEntry, block: CertifiedBlock): Verdict<ChainEntry> {
  return verifyingLater((holds) => {
    const handoff = { header: block.header, changes: block.changes, finality: block.votes }
    const next = judgeHandoff(handoff, parent.state, holds)
    if (!next.ok) return next
    return contentFault(block, parent.header, parent.state) ?? accept(entryOf(block, next.value))
  })
}

export function snapshotEntry({ block, state }: ChainEntry): Uint8Array {
  return snapshotEnvelope.write(
    {},
    packList([block.parts.header, encodeMembership(state.genesis.id, state.membership)]),
  )
}

export function restoreEntry(snapshot: Uint8Array, first: ChainEntry): Verdict<ChainEntry> {
  const { genesis } = first.state
  const parts = snapshotEnvelope.split(snapshot, ['header', 'membership'])
  if (!parts.ok) return parts
  const decoded = decodeHeader(parts.value.header)
  if (!decoded.ok) return decoded
  const header = decoded.value
  const membership = decodeMembership(parts.value.membership, genesis.id, header.nextMembership)
  if (!membership)
    return invalid('wrong-membership', "the snapshot's roster is not its header's, on this chain")
  if (header.height === 0n) return accept(first)
  return accept(bareEntry(header, stateAt(genesis, membership, header.height + 1n, header.id)))
}
