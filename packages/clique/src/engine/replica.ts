import type { Chain, Effect, Entry, Input, Payload, Replica, StartOptions, Step } from '@quorate/engine-api'
import { type Id, type Random, seededRandom } from '@quorate/engine-api/basics'
import { sealBlock } from '../block/block.js'
import { createSealer, type Sealer } from '../header/seal.js'
import { isCheckpoint, periodAt } from '../rules/config.js'
import { nextTimestamp } from '../rules/sealing.js'
import { isSigner, maySeal, nextInTurn, type Snapshot, signerLimit } from '../rules/snapshot.js'
import { hasMerged } from '../rules/verify.js'
import { countVotes, targetsOf } from '../rules/votes.js'
import { Proposals } from './proposals.js'
import type { CliqueTypes, Network } from './types.js'

/** What this sealer means to do on one head. */
interface Plan {
  readonly parent: Id
  /** When to ask for a payload. Absent if it may not seal here, or has. */
  buildAtMs?: number
  /** An out-of-turn delay that starts only once there is something to seal. */
  pendingDelayMs: number
  /** The last payload was empty and went unsealed, so any wake is worth another try. */
  idle?: boolean
}

const maxPayloadBytes = 1 << 20
/** A waiting transaction can become fit for a block without the mempool changing. */
const retryMs = 1000

/** The proposals that a block decided: the one that it passed, or those that lapsed at a checkpoint. */
function tallies(network: Network, parent: Snapshot, { header, signers }: Snapshot): Effect[] {
  const quorum = signerLimit(parent.signers)
  const tally = (target: Id, votes: number): Effect => ({
    kind: 'tally',
    election: `${header.fields.number}/${target}`,
    weight: BigInt(votes),
    quorum: BigInt(quorum),
    total: BigInt(parent.signers.length),
  })
  if (signers !== parent.signers) return [tally(header.fields.miner, quorum)]
  if (!isCheckpoint(network.config, header.fields.number)) return []
  return targetsOf(parent.votes).map((target) => tally(target, countVotes(parent.votes, target)))
}

/** Seals when the rules allow. Sealing one height twice is legal after a reorg, so nothing has a duty. */
export class CliqueReplica implements Replica<CliqueTypes> {
  readonly #network: Network
  readonly #sealer: Sealer | undefined
  readonly #random: Random
  readonly #proposals: Proposals
  #plan: Plan | undefined
  #lastComplaint: string | undefined

  constructor(network: Network, { keys, seed, saved }: StartOptions<CliqueTypes>) {
    this.#network = network
    this.#sealer = keys && createSealer(network.backend, keys.secretKey)
    this.#random = seededRandom(seed, 'clique')
    this.#proposals = new Proposals(saved)
  }

  step(input: Input<CliqueTypes>, chain: Chain<CliqueTypes>, nowMs: number): Step {
    const effects = this.#react(input, chain, nowMs)
    return { effects, wakeAtMs: this.#plan?.buildAtMs }
  }

  query(method: string): unknown {
    return method === 'clique_proposals' ? this.#proposals.toJson() : undefined
  }

  #react(input: Input<CliqueTypes>, chain: Chain<CliqueTypes>, nowMs: number): Effect[] {
    switch (input.kind) {
      case 'wake':
        return this.#wake(chain.head, nowMs)
      case 'built':
        return input.parent === chain.head.header.id && input.payloads[0]
          ? this.#seal(chain.head.state, input.payloads[0], input.timeMs, nowMs)
          : []
      case 'command':
        return this.#proposals.change(input.command, chain.head.state)
      case 'block': {
        const parent = chain.get(input.entry.header.parent)
        return parent ? tallies(this.#network, parent.state, input.entry.state) : []
      }
      default:
        return []
    }
  }

  /** With period 0 and no pace, blocks are sealed only for transactions, as in geth. */
  #sealsOnDemand({ header }: Snapshot): boolean {
    return (
      periodAt(this.#network.config, header.fields.number + 1) === 0 && this.#network.paceMs === undefined
    )
  }

  #makePlan(parent: Snapshot, address: Id, nowMs: number): Plan {
    const { config, outOfTurnDelayMs, paceMs = 0 } = this.#network
    const plan = { parent: parent.header.hash, pendingDelayMs: 0 }
    if (!maySeal(parent, address) || hasMerged(config, parent)) return plan
    const dueMs = Math.max(Number(nextTimestamp(config, parent, 0)) * 1000, nowMs + paceMs)
    // EIP-225's rand(SIGNER_COUNT * 500ms). geth draws from about half of that range.
    const delayMs =
      nextInTurn(parent) === address ? 0 : 1 + this.#random(parent.signers.length * outOfTurnDelayMs)
    return this.#sealsOnDemand(parent)
      ? { ...plan, buildAtMs: dueMs, pendingDelayMs: delayMs }
      : { ...plan, buildAtMs: dueMs + delayMs }
  }

  /** Says once why this key cannot seal. */
  #complain(head: Snapshot, address: Id): Effect[] {
    const previous = this.#lastComplaint
    const code = isSigner(head, address) ? undefined : head.signers.length > 0 ? 'not-a-signer' : 'no-signers'
    this.#lastComplaint = code
    if (code === undefined || code === previous) return []
    const cause = code === 'no-signers' ? 'the last signer was voted out' : `${address} is not a signer`
    return [
      {
        kind: 'report',
        code,
        detail: `${cause} at block ${head.header.fields.number}, so this node does not seal`,
      },
    ]
  }

  #wake({ header, state }: Entry<CliqueTypes>, nowMs: number): Effect[] {
    const author = this.#sealer?.address
    if (author === undefined) return []
    if (this.#plan?.parent !== header.id) this.#plan = this.#makePlan(state, author, nowMs)
    const plan = this.#plan
    const effects = this.#complain(state, author)
    if (plan.buildAtMs === undefined || (nowMs < plan.buildAtMs && !plan.idle)) return effects
    plan.buildAtMs = nowMs + retryMs
    const timeMs = Number(nextTimestamp(this.#network.config, state, nowMs)) * 1000
    return [...effects, { kind: 'build', parent: header.id, timeMs, author, maxBytes: [maxPayloadBytes] }]
  }

  #seal(parent: Snapshot, payload: Payload, timeMs: number, nowMs: number): Effect[] {
    const plan = this.#plan
    if (!this.#sealer || plan?.parent !== parent.header.hash || plan.buildAtMs === undefined) return []
    plan.idle = this.#sealsOnDemand(parent) && payload.transactions.length === 0
    if (plan.idle) return []
    if (plan.pendingDelayMs > 0) {
      plan.buildAtMs = nowMs + plan.pendingDelayMs
      plan.pendingDelayMs = 0
      return []
    }
    plan.buildAtMs = undefined
    const vote = this.#proposals.draw(parent, this.#random)
    return [
      {
        kind: 'send',
        bytes: sealBlock(this.#network, parent, this.#sealer, payload, { nowMs: timeMs, vote }),
      },
    ]
  }
}
