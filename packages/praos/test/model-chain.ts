import { emptyPayload } from '@quorate/engine-api'
import { accept, invalid, present, unwrap } from '@quorate/engine-api/basics'
import { settingsObject } from '@quorate/engine-api/settings'
import { Member, praosFactory, praosSettings } from '../src/index.js'

/** The base with an overlay that adds nothing. */
export const plainPraos = praosFactory({
  name: 'plain-praos',
  traits: { finality: false, tolerates: [1, 2] },
  settings: settingsObject(praosSettings),
  devnet: () => ({ settings: {} }),
  rules: () => ({
    genesisState: null,
    decodeExtension: (bytes) =>
      bytes.length === 0 ? accept(null) : invalid('malformed-block', 'an extension'),
    apply: () => accept({ state: null }),
    decodeNote: () => invalid('unknown-message', 'there are no notes'),
    screen: (note) => accept(note),
    encodeState: () => new Uint8Array(),
    decodeState: () => null,
    describeExtension: () => ({}),
    describeNote: () => ({}),
    queries: {},
    start: () => ({
      step: () => ({ effects: [] }),
      plan: () => ({ seal: ([payload]) => ({ extension: new Uint8Array(), payload: present(payload) }) }),
    }),
  }),
})

export const devnetOptions = { seed: new Uint8Array(32).fill(7), publicSeed: true, startMs: 0 }

/** A network whose blocks a test makes by hand. Unless it says otherwise, every pool leads every slot. */
export async function modelChain(
  factory,
  { stakes = [40n, 30n, 20n, 10n], crypto = 'modelled', ...settings } = {},
) {
  const { config, keys } = await factory.devnet({
    ...devnetOptions,
    stakes,
    crypto,
    settings: { activeSlotCoefficient: 1, epochSlots: 100, ...settings },
  })
  const engine = await factory.create(config, { crypto })
  const members = keys.map((each) => new Member(engine.network, each))
  const entries = new Map([[engine.genesis.header.id, engine.genesis]])

  const forge = (parent, slot, { by = 0, ...body } = {}) =>
    members[by].forge(parent, slot, {
      extension: new Uint8Array(),
      changes: [],
      payload: emptyPayload,
      ...body,
    })

  /** Settles a verdict's signatures, as a node would. */
  const verified = (verdict) => {
    if (!verdict.ok) return verdict
    return engine.verify(verdict.unverified).every(Boolean)
      ? accept(verdict.value)
      : invalid('bad-signature', '')
  }
  const judge = (parent, bytes) => {
    const wire = engine.decode(bytes)
    return wire.ok ? verified(engine.apply(parent, wire.value.block)) : wire
  }
  return {
    config,
    keys,
    engine,
    members,
    genesis: engine.genesis,
    forge,
    verified,
    judge,
    /** The code of a block's refusal, or `undefined` if it is valid. */
    refusal: (parent, slot, body) => judge(parent, forge(parent, slot, body)).code,
    extend(parent, slot, body) {
      const entry = unwrap(judge(parent, forge(parent, slot, body)))
      entries.set(entry.header.id, entry)
      return entry
    },
    /** A view of the blocks made so far. */
    viewFrom: (head) => ({ head, get: (id) => entries.get(id) }),
    start: (index, sent = []) =>
      engine.start({ keys: keys[index], seed: new Uint8Array(32), saved: new Map(), sent }),
  }
}
