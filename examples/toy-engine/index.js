// Round robin: signers take one slot each in turn, and the longest chain wins.
/** @import { ConsensusEngine, Effect, EngineFactory, Entry, Header, Payload, Replica } from '@quorate/engine-api' */
/** @typedef {{ header: Header, slot: number, payload: Payload, signed: Uint8Array, signature: Uint8Array }} Block */
/** @typedef {{ block: Block | null, state: null, note: never, command: never, keys: { secret: string } }} Toy */
import { ed25519 } from '@noble/curves/ed25519.js'
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import * as api from '@quorate/engine-api'
import * as settings from '@quorate/engine-api/settings'
import * as v from 'valibot'

const schema = settings.settingsObject({
  startMs: settings.wholeNumber(0),
  slotMs: settings.wholeNumber(1),
  signers: v.pipe(v.array(settings.hexDigits(32)), v.minLength(1)),
})
const keysSchema = settings.settingsObject({ secret: settings.hexDigits(32) })
/** @type {(keys: unknown) => Uint8Array} */
const secretOf = (keys) => hexToBytes(settings.parseSettings(keysSchema, keys).secret)
/** @type {(keys: unknown) => api.Id} */
const identify = (keys) => api.toId(ed25519.getPublicKey(secretOf(keys)))
/** @type {(method: string) => never} */
const noMethods = (method) => {
  throw settings.unknownMethod(method, [])
}

/** @type {(config: v.InferOutput<typeof schema>) => ConsensusEngine<Toy>} */
function createEngine({ startMs, slotMs, signers }) {
  /** @type {(slot: number) => api.Id} */
  const leader = (slot) => `0x${signers[slot % signers.length]}`
  /** @type {(header: Header, block: Block | null) => Entry<Toy>} */
  const entryOf = (header, block) => {
    const [author, payload] = [leader(block?.slot ?? 0), block?.payload ?? api.emptyPayload]
    return { header, block, state: null, author, weight: 1n, final: false, payload }
  }
  const id = api.digestId(utf8ToBytes(JSON.stringify([startMs, slotMs, signers])))
  const genesis = entryOf({ id, parent: id, height: 0n, timeMs: startMs }, null)

  /** @type {ConsensusEngine<Toy>['decode']} A block is signature, parent, height, slot and payload. */
  function decode(bytes) {
    if (bytes.length < 112) return api.invalid('short-block', `expected 112 bytes, got ${bytes.length}`)
    const [signature, signed, view] = [bytes.subarray(0, 64), bytes.subarray(64), api.viewOf(bytes)]
    const [height, slot] = [view.getBigUint64(96), Number(view.getBigUint64(104))]
    const payload = api.decodePayload(bytes.subarray(112))
    if (!payload.ok) return payload
    const parent = api.toId(bytes.subarray(64, 96))
    const header = { id: api.digestId(signed), parent, height, timeMs: startMs + slot * slotMs }
    const block = { header, slot, payload: payload.value, signed, signature }
    return api.accept({ kind: 'block', header, block })
  }

  /** @type {(keys: Toy['keys'] | undefined, lastSlot: number) => Replica<Toy>['step']} */
  const stepper = (keys, lastSlot) => {
    const author = keys && identify(keys)
    return (input, { head: { header } }, nowMs) => {
      const slot = Math.floor((nowMs - startMs) / slotMs)
      const timeMs = startMs + slot * slotMs
      /** @type {Effect[]} */
      const effects = []
      if (input.kind === 'wake' && slot > lastSlot && timeMs > header.timeMs && leader(slot) === author) {
        effects.push({ kind: 'build', parent: header.id, timeMs, author, maxBytes: [100_000] })
      } else if (input.kind === 'built' && input.parent === header.id && input.timeMs === timeMs) {
        lastSlot = slot
        const numbers = [header.height + 1n, slot].map(api.encodeUint64)
        const payloads = input.payloads.map(api.encodePayload)
        const signed = concatBytes(api.fromId(header.id), ...numbers, ...payloads)
        const bytes = concatBytes(ed25519.sign(signed, secretOf(keys)), signed)
        // The duty is what stops a second block for this slot, after a crash too.
        effects.push({ kind: 'send', bytes, duty: { lane: 'block', position: [BigInt(slot)] } })
      }
      return { effects, wakeAtMs: timeMs + slotMs }
    }
  }

  return {
    genesis,
    crypto: 'portable',
    blockMs: slotMs,
    settlementWeight: BigInt(signers.length),
    decode,
    apply({ header: parent }, block) {
      if (!block || block.header.timeMs <= parent.timeMs) return api.invalid('old-slot', 'slots must rise')
      const { header, slot, signed: message, signature } = block
      const check = { scheme: 'ed25519', keys: [api.fromId(leader(slot))], message, signature }
      return api.accept(entryOf(header, block), [check], `block/${slot}`)
    },
    screen: () => api.invalid('no-notes', 'this engine has no notes'),
    verify: (checks) =>
      checks.map(({ signature, message, keys }) => ed25519.verify(signature, message, api.present(keys[0]))),
    breakTie: (candidate, head) => candidate.header.id < head.header.id,
    snapshot: ({ block }) => (block ? concatBytes(block.signature, block.signed) : new Uint8Array()),
    restore(bytes) {
      if (bytes.length === 0) return api.accept(genesis)
      const wire = decode(bytes)
      if (!wire.ok || wire.value.kind !== 'block') return api.invalid('bad-snapshot', 'expected a block')
      return api.accept(entryOf(wire.value.header, wire.value.block))
    },
    identify,
    start({ keys, sent }) {
      const last = sent.at(-1)
      return { step: stepper(keys, last ? Number(api.viewOf(last).getBigUint64(104)) : 0) }
    },
    parseCommand: noMethods,
    query: noMethods,
    describe: (wire) => ({ kind: 'block', fields: wire.kind === 'block' && { slot: wire.block?.slot } }),
  }
}

/** @type {EngineFactory<Toy>} */
export const roundRobin = {
  name: 'round-robin',
  traits: { finality: false, tolerates: [1, 2], unweighted: true },
  create: async (config) => createEngine(settings.parseSettings(schema, config)),
  async devnet({ seed, stakes, startMs, blockMs = 5000, settings: overrides }) {
    const keys = stakes.map((_, index) => ({ secret: bytesToHex(api.deriveSeed(seed, `signer ${index}`)) }))
    const signers = keys.filter((_, index) => stakes[index]).map((key) => identify(key).slice(2))
    return { config: { startMs, slotMs: blockMs, signers, ...overrides }, keys }
  },
}
