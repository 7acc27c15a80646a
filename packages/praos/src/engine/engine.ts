import {
  type ConsensusEngine,
  emptyPayload,
  type Replica,
  type StartOptions,
  type Wire,
} from '@quorate/engine-api'
import {
  accept,
  type Check,
  type Crypto,
  fromId,
  type Id,
  invalid,
  toId,
  unwrap,
  type Verdict,
} from '@quorate/engine-api/basics'
import { unknownMethod } from '@quorate/engine-api/settings'
import { signatureBytes } from '../bls/index.js'
import { decodeCbor } from '../cbor/index.js'
import { applyBlock, winsTie } from '../ledger/apply.js'
import { genesisLedger, type Network } from '../ledger/network.js'
import { admitChange } from '../ledger/registration.js'
import { decodeLedger, encodeLedger } from '../ledger/snapshot.js'
import type { Ledger } from '../ledger/state.js'
import { decodeBlob } from '../wire/blob.js'
import { type Block, decodeBlock, encodeBlock, maxMessageBytes } from '../wire/block.js'
import { poolIdOf, readChange } from '../wire/change.js'
import { unframe } from '../wire/frame.js'
import { type Command, parseCommand } from './commands.js'
import { openSnapshot, sealSnapshot } from './envelope.js'
import { type PoolKeys, poolKeyOf } from './member.js'
import type { Parts, PraosChain, PraosEntry, PraosTypes, Rules } from './protocol.js'
import { isChange, PraosReplica } from './replica.js'
import { describeBlock, describeChange, describeEpoch, describePools } from './views.js'

/** The base's rules and an overlay's, as one engine. */
export class PraosEngine<P extends Parts> implements ConsensusEngine<PraosTypes<P>> {
  readonly network: Network<P['settings']>
  readonly genesis: PraosEntry<P>
  readonly crypto: Crypto
  readonly blockMs: number
  readonly settlementWeight: bigint
  readonly #rules: Rules<P>

  constructor(network: Network<P['settings']>, rules: Rules<P>) {
    const { slotMs, activeSlotCoefficient, settlementWeight } = network.settings
    this.network = network
    this.#rules = rules
    this.crypto = network.bls.crypto
    this.blockMs = Number(
      (BigInt(slotMs) * activeSlotCoefficient.denominator) / activeSlotCoefficient.numerator,
    )
    this.settlementWeight = BigInt(settlementWeight)
    this.genesis = toEntry(unwrap(this.#decodeBlock(genesisBlock(network))), genesisLedger(network), {
      state: rules.genesisState,
    })
  }

  decode(bytes: Uint8Array): Verdict<Wire<PraosTypes<P>>> {
    if (bytes.length > maxMessageBytes) {
      return invalid('message-too-large', `${bytes.length} bytes are over the limit of ${maxMessageBytes}`)
    }
    const framed = unframe(bytes)
    if (!framed.ok) return framed
    const { kind, body } = framed.value
    if (kind === 'blob') return decodeBlob(body)
    if (kind === 'block') {
      const block = decodeBlock({ bytes, body }, this.network.timeOf, (own) =>
        this.#rules.decodeExtension(own),
      )
      return block.ok ? accept({ kind, header: block.value.header, block: block.value }) : block
    }
    const note =
      kind === 'change' ? decodeCbor(body, 'malformed-change', readChange) : this.#rules.decodeNote(body)
    return note.ok ? accept({ kind: 'note', note: note.value }) : note
  }

  apply(parent: PraosEntry<P>, block: Block<P['extension']>): Verdict<PraosEntry<P>> {
    const base = applyBlock(this.network, parent, block)
    if (!base.ok) return base
    const overlay = this.#rules.apply(parent, block, base.value.epoch)
    if (!overlay.ok) return overlay
    const checks = [...base.unverified, ...overlay.unverified]
    return accept(toEntry(block, base.value, overlay.value), checks, base.turn)
  }

  screen(note: PraosTypes<P>['note'], chain: PraosChain<P>, nowMs: number): Verdict<PraosTypes<P>['note']> {
    if (!isChange(note)) return this.#rules.screen(note, chain, nowMs)
    const verdict = admitChange(this.network, chain.head.state.registry, note)
    return verdict.ok ? { ...verdict, value: note } : verdict
  }

  verify(checks: readonly Check[]): readonly boolean[] {
    return this.#rules.verify?.(checks) ?? this.network.bls.verify(checks)
  }

  breakTie(candidate: PraosEntry<P>, head: PraosEntry<P>): boolean {
    return winsTie(candidate.block, head.block)
  }

  snapshot({ block, state, payload }: PraosEntry<P>): Uint8Array {
    const blob = typeof payload === 'string' ? fromId(payload) : new Uint8Array()
    return sealSnapshot(this.network, [
      block.bytes,
      encodeLedger(state),
      this.#rules.encodeState(state.overlay),
      blob,
    ])
  }

  restore(snapshot: Uint8Array): Verdict<PraosEntry<P>> {
    const parts = openSnapshot(this.network, snapshot)
    if (!parts.ok) return parts
    const [blockBytes, ledgerBytes, overlayBytes, blob] = parts.value
    const block = this.#decodeBlock(blockBytes)
    if (!block.ok) return block
    const ledger = decodeLedger(this.network, block.value.slot, ledgerBytes)
    if (!ledger.ok) return ledger
    const state = this.#rules.decodeState(overlayBytes)
    if (state === undefined) return invalid('bad-snapshot', "the engine's own state is malformed")
    return accept(
      toEntry(block.value, ledger.value, { state, blob: blob.length > 0 ? toId(blob) : undefined }),
    )
  }

  identify(keys: PoolKeys): Id {
    return `0x${poolIdOf(poolKeyOf(this.network.bls, keys))}`
  }

  start(options: StartOptions<PraosTypes<P>>): Replica<PraosTypes<P>> {
    const sent = options.sent.map((bytes) => unwrap(this.decode(bytes)))
    return new PraosReplica(this.network, this.#rules, options, sent)
  }

  parseCommand(method: string, params: unknown): Command {
    return parseCommand(method, params)
  }

  query(method: string, params: unknown, chain: PraosChain<P>): unknown {
    const queries: Rules<P>['queries'] = {
      praos_epoch: () => describeEpoch(chain.head.state),
      praos_pools: () => describePools(chain.head.state, params),
      ...this.#rules.queries,
    }
    if (!Object.hasOwn(queries, method)) throw unknownMethod(method, Object.keys(queries))
    return queries[method]?.(params, chain)
  }

  describe(wire: Wire<PraosTypes<P>>): { kind: string; fields: unknown } {
    if (wire.kind === 'blob') {
      return { kind: 'blob', fields: { id: wire.id, transactions: wire.payload.transactions.length } }
    }
    if (wire.kind === 'block') {
      const extension = this.#rules.describeExtension(wire.block.extension)
      return { kind: 'block', fields: { ...describeBlock(wire.block), ...extension } }
    }
    const { note } = wire
    return { kind: note.kind, fields: isChange(note) ? describeChange(note) : this.#rules.describeNote(note) }
  }

  #decodeBlock(bytes: Uint8Array): Verdict<Block<P['extension']>> {
    const wire = this.decode(bytes)
    if (!wire.ok) return wire
    return wire.value.kind === 'block'
      ? accept(wire.value.block)
      : invalid('bad-snapshot', 'it holds no block')
  }
}

function toEntry<P extends Parts>(
  block: Block<P['extension']>,
  ledger: Ledger,
  overlay: { readonly state: P['state']; readonly blob?: Id },
): PraosEntry<P> {
  return {
    header: block.header,
    block,
    state: { ...ledger, overlay: overlay.state },
    author: `0x${block.issuer}`,
    weight: 1n,
    final: false,
    payload: overlay.blob ?? block.payload,
  }
}

/** An unsigned, empty block in slot 0 whose parent is the network's id. */
function genesisBlock(network: Network): Uint8Array {
  const blank = new Uint8Array(signatureBytes)
  const place = { height: 0n, parent: toId(network.id), slot: 0, issuer: '00'.repeat(28), leaderProof: blank }
  return encodeBlock(
    { ...place, extension: new Uint8Array(), changes: [], payload: emptyPayload },
    () => blank,
  )
}
