import type { Effect, Payload } from '@quorate/engine-api'
import type { Id } from '@quorate/engine-api/basics'
import type { Network } from '../ledger/network.js'
import type { Member } from './member.js'
import type { Parts, Plan, PraosChain, PraosEntry, Voter } from './protocol.js'
import { Registrar } from './registrar.js'

/** Makes a pool's blocks: one for each slot that it leads, on the head of that moment. */
export class Producer<P extends Parts> {
  readonly registrar: Registrar
  /** When it next needs a `wake`. */
  wakeAtMs: number | undefined
  readonly #network: Network
  readonly #member: Member
  readonly #voter: Voter<P>
  #lastSlot: number
  #lastHead: Id | undefined
  #building: { readonly parent: PraosEntry<P>; readonly slot: number; readonly plan: Plan } | undefined

  /** `lastSlot` is that of the last block that the pool signed. */
  constructor(network: Network, member: Member, voter: Voter<P>, lastSlot: number) {
    this.registrar = new Registrar(network, member)
    this.#network = network
    this.#member = member
    this.#voter = voter
    this.#lastSlot = lastSlot
  }

  wake(chain: PraosChain<P>, nowMs: number): Effect[] {
    const { head } = chain
    const slot = this.#network.slotAt(nowMs)
    const effects = head.header.id === this.#lastHead ? [] : this.registrar.remind(head.state.registry)
    this.#lastHead = head.header.id
    if (slot > this.#lastSlot && this.#member.leads(head.state, slot)) effects.push(this.#build(chain, slot))
    const from = Math.max(slot, head.state.slot, this.#lastSlot) + 1
    this.wakeAtMs = this.#network.timeOf(this.#member.nextChance(head.state, from))
    return effects
  }

  seal(built: { parent: Id; timeMs: number; payloads: readonly Payload[] }): Effect[] {
    if (this.#building?.parent.header.id !== built.parent) return []
    const { parent, slot, plan } = this.#building
    if (this.#network.timeOf(slot) !== built.timeMs) return []
    this.#building = undefined
    const { extension, payload, effects = [] } = plan.seal(built.payloads)
    const changes = this.registrar.select(this.#network.tick(parent.state, slot).registry)
    const bytes = this.#member.forge(parent, slot, { extension, changes, payload })
    return [...effects, { kind: 'send', bytes, duty: { lane: 'block', position: [BigInt(slot)] } }]
  }

  #build(chain: PraosChain<P>, slot: number): Effect {
    const plan = this.#voter.plan(chain.head, slot, chain)
    this.#lastSlot = slot
    this.#building = { parent: chain.head, slot, plan }
    return {
      kind: 'build',
      parent: chain.head.header.id,
      after: plan.after,
      timeMs: this.#network.timeOf(slot),
      author: `0x${this.#member.poolId}`,
      maxBytes: plan.maxBytes ?? [this.#network.settings.maxBlockBytes],
    }
  }
}
