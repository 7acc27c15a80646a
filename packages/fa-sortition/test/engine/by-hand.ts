import { emptyPayload } from '@quorate/engine-api'
import { accept, fromId, invalid, unwrap } from '@quorate/engine-api/basics'
import { frameNote, Member } from '@quorate/praos'
import { Rounds } from '../../src/engine/rounds.js'
import { Collector, encodeCertificate, encodeVote, faSortition, PoolVoter } from '../../src/index.js'

/** Makes a network's votes and certificates with every pool's keys, as no honest node could. */
export function notary(engine, keys) {
  const rounds = new Rounds(engine.network)
  const members = keys.map((each) => new Member(engine.network, each))
  const everyone = [...members.keys()]
  const cast = (round, entry, by) => {
    const epoch = rounds.epochOf(round, entry.state)
    const committee = rounds.committeeOf(epoch)
    const motion = { election: BigInt(round), message: fromId(entry.header.id) }
    const votes = by.flatMap(
      (at) => new PoolVoter(committee, members[at].poolId, members[at].signerIn(epoch)).vote(motion) ?? [],
    )
    return { committee, motion, votes }
  }
  return {
    members,
    vote: (round, entry, by) => encodeVote(cast(round, entry, [by]).votes[0]),
    certificate(round, entry, by = everyone) {
      const { committee, motion, votes } = cast(round, entry, by)
      const collector = new Collector(engine.network.bls, committee, motion)
      for (const vote of votes) collector.add(vote)
      return encodeCertificate(collector.certificate())
    },
  }
}

/** Four equal pools that each lead every slot. A slot is 1 s, a round 40 slots, L 10, A and R 4, K 6 and an epoch 300 slots. */
export async function byHand(settings = {}) {
  const { config, keys } = await faSortition.devnet({
    seed: new Uint8Array(32),
    publicSeed: true,
    stakes: [1n, 1n, 1n, 1n],
    startMs: 0,
    crypto: 'modelled',
    settings: { activeSlotCoefficient: 1, ...settings },
  })
  const engine = await faSortition.create(config, { crypto: 'modelled' })
  const { members, ...notes } = notary(engine, keys)
  const entries = new Map([[engine.genesis.header.id, engine.genesis]])
  const isAncestor = (older, younger) =>
    older === younger || (entries.has(younger) && isAncestor(older, entries.get(younger).header.parent))
  const chain = { head: engine.genesis, get: (id) => entries.get(id), isAncestor }
  const verified = (verdict) => {
    if (!verdict.ok) return verdict
    return engine.verify(verdict.unverified).every(Boolean)
      ? accept(verdict.value)
      : invalid('bad-signature', '')
  }
  const judgeBlock = (parent, slot, extension = new Uint8Array(), by = 0) => {
    const wire = engine.decode(
      members[by].forge(parent, slot, { extension, changes: [], payload: emptyPayload }),
    )
    return wire.ok ? verified(engine.apply(parent, wire.value.block)) : wire
  }
  const judgeNote = (bytes, slot) => {
    const wire = engine.decode(frameNote(bytes))
    return wire.ok ? verified(engine.screen(wire.value.note, chain, slot * 1000)) : wire
  }
  return {
    ...notes,
    engine,
    chain,
    genesis: engine.genesis,
    judgeBlock,
    judgeNote,
    /** Adds a block and makes it the head. */
    extend(...place) {
      chain.head = unwrap(judgeBlock(...place))
      entries.set(chain.head.header.id, chain.head)
      return chain.head
    },
    /** Pool 0's replica. Each call is one step in a slot, and gives its effects. */
    start(sent = []) {
      const replica = engine.start({ keys: keys[0], seed: new Uint8Array(32), saved: new Map(), sent })
      const step = (input, slot) => replica.step(input, chain, slot * 1000).effects
      return {
        step,
        wake: (slot) => step({ kind: 'wake' }, slot),
        hear: (bytes, slot) => step({ kind: 'note', note: unwrap(judgeNote(bytes, slot)) }, slot),
        status: () => replica.query('peras_status', undefined, chain),
      }
    },
    /** The messages that these effects send, as JSON. */
    sentBy: (effects) =>
      effects
        .filter(({ kind }) => kind === 'send')
        .map(({ bytes }) => engine.describe(unwrap(engine.decode(bytes)))),
  }
}
