import type { Effect, Input, Replica, StartOptions, Step, Wire } from '@quorate/engine-api'
import { type Id, QuorateError, Recent } from '@quorate/engine-api/basics'
import { blockTurn } from '../ledger/apply.js'
import type { Network } from '../ledger/network.js'
import type { Block } from '../wire/block.js'
import type { Change } from '../wire/change.js'
import { Member } from './member.js'
import { Producer } from './producer.js'
import type { Parts, PraosChain, PraosTypes, Rules, Voter, VoterInput } from './protocol.js'

/** How many of the latest blocks a second block is compared with. */
const rememberedTurns = 256

const noEffects: readonly Effect[] = Object.freeze([])

export function isChange(note: { readonly kind: string }): note is Change {
  return note.kind === 'change'
}

/** Joins the base's producer and the overlay's voter, and watches for pools that sign twice. */
export class PraosReplica<P extends Parts> implements Replica<PraosTypes<P>> {
  readonly #voter: Voter<P>
  readonly #producer: Producer<P> | undefined
  readonly #turns = new Recent<string, { readonly first: Id; equivocated: boolean }>(rememberedTurns)
  #voterWakeAtMs: number | undefined

  constructor(
    network: Network,
    rules: Rules<P>,
    { keys, seed, saved }: StartOptions<PraosTypes<P>>,
    sent: readonly Wire<PraosTypes<P>>[],
  ) {
    const member = keys === undefined ? undefined : new Member(network, keys)
    const notes = sent.flatMap((wire) => (wire.kind === 'note' ? [wire.note] : []))
    this.#voter = rules.start({
      member,
      seed,
      saved,
      sent: notes.filter((note) => !isChange(note)),
      equivocated: ({ block }) => this.#turns.get(blockTurn(block))?.equivocated ?? false,
    })
    const lastSlot = Math.max(0, ...sent.map((wire) => (wire.kind === 'block' ? wire.block.slot : 0)))
    this.#producer = member && new Producer(network, member, this.#voter, lastSlot)
    for (const note of notes) if (isChange(note)) this.#producer?.registrar.hear(note)
  }

  step(input: Input<PraosTypes<P>>, chain: PraosChain<P>, nowMs: number): Step {
    const effects = this.#handle(input, chain, nowMs)
    const voterMs = this.#voterWakeAtMs
    const producerMs = this.#producer?.wakeAtMs ?? voterMs
    return {
      effects,
      wakeAtMs: producerMs === undefined ? undefined : Math.min(producerMs, voterMs ?? producerMs),
    }
  }

  query(method: string, params: unknown, chain: PraosChain<P>): unknown {
    return this.#voter.query?.(method, params, chain)
  }

  #handle(input: Input<PraosTypes<P>>, chain: PraosChain<P>, nowMs: number): readonly Effect[] {
    switch (input.kind) {
      case 'note':
        if (!isChange(input.note)) return this.#tellVoter(input, chain, nowMs)
        this.#producer?.registrar.hear(input.note)
        return noEffects
      case 'wake':
        return [...this.#tellVoter(input, chain, nowMs), ...(this.#producer?.wake(chain, nowMs) ?? [])]
      case 'block':
        return [...this.#watch(input.entry.block, chain), ...this.#tellVoter(input, chain, nowMs)]
      case 'validated':
        return this.#tellVoter(input, chain, nowMs)
      case 'built':
        return this.#producer?.seal(input) ?? noEffects
      case 'command':
        if (!this.#producer)
          throw new QuorateError('not-a-pool', 'this node only follows: it has no pool keys')
        return this.#producer.registrar.obey(input.command, chain.head.state.registry)
      case 'journal':
        return noEffects
    }
  }

  #tellVoter(input: VoterInput<P>, chain: PraosChain<P>, nowMs: number): readonly Effect[] {
    const { effects, wakeAtMs } = this.#voter.step(input, chain, nowMs)
    this.#voterWakeAtMs = wakeAtMs
    return effects
  }

  #watch(block: Block<unknown>, chain: PraosChain<P>): readonly Effect[] {
    const { id } = block.header
    const turn = this.#turns.remember(blockTurn(block), () => ({ first: id, equivocated: false }))
    if (turn.equivocated || turn.first === id) return noEffects
    turn.equivocated = true
    const detail = `pool ${block.issuer} signed two blocks for slot ${block.slot}`
    const first = chain.get(turn.first)?.block.bytes ?? chain.stored(turn.first)
    const evidence = first ? [first, block.bytes] : [block.bytes]
    return [{ kind: 'report', code: 'block-equivocation', detail, evidence }]
  }
}
