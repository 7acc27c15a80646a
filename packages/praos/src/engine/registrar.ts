import type { Effect } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import type { PoolRecord } from '../ledger/epoch.js'
import type { Network } from '../ledger/network.js'
import { admitChange } from '../ledger/registration.js'
import { amendRegistry, latestPool, type RegisteredKey, type Registry } from '../stake/index.js'
import { maxBlockChanges } from '../wire/block.js'
import { type Amendment, type Change, encodeChange } from '../wire/change.js'
import type { Command } from './commands.js'
import type { Member } from './member.js'

/** Changes beyond this are not kept. Their pools send them again until a block holds them. */
const maxWaitingChanges = 4096

/** As many as the signing journal keeps of a lane whose positions share their first number. */
const maxOwnChanges = 64

function subjectOf({ amendment, poolId }: Change): string {
  return `${amendment.field}/${poolId}`
}

function send(change: Change): Effect {
  const duty = { lane: change.amendment.field, position: [0n, BigInt(change.sequence)] }
  return { kind: 'send', bytes: encodeChange(change), duty }
}

/** Holds the changes that wait for this pool's next block, and signs the pool's own. */
export class Registrar {
  readonly #network: Network
  readonly #member: Member
  /** The latest for each pool and field, which supersedes the earlier ones. */
  readonly #waiting = new Map<string, Change>()
  /** Kept after a block holds them: a reorg can leave the newest too far ahead to enter without the older. */
  readonly #own: Record<Amendment['field'], Change[]> = { key: [], stake: [] }

  constructor(network: Network, member: Member) {
    this.#network = network
    this.#member = member
  }

  /** Takes a verified change. */
  hear(change: Change): void {
    const earlier = this.#waiting.get(subjectOf(change))
    if (earlier ? change.sequence > earlier.sequence : this.#waiting.size < maxWaitingChanges) {
      this.#waiting.set(subjectOf(change), change)
    }
    const own = this.#own[change.amendment.field]
    if (change.poolId !== this.#member.poolId || change.sequence <= (own.at(-1)?.sequence ?? 0)) return
    if (own.push(change) > maxOwnChanges) own.shift()
  }

  /** The changes for a block, its issuer's first and then the oldest. Those that it cannot hold are dropped. */
  select(registry: Registry<PoolRecord>): Change[] {
    const chosen: Change[] = []
    const offered = [...this.#outstanding(registry), ...this.#waiting.values()]
    amendRegistry(registry, offered, (draft, change) => {
      if (chosen.length === maxBlockChanges) return undefined
      this.#waiting.delete(subjectOf(change))
      const verdict = admitChange(this.#network, draft, change)
      if (verdict.ok) chosen.push(change)
      return verdict.ok ? verdict.value : undefined
    })
    return chosen
  }

  /** Sends again those of the pool's own changes that the chain still lacks. */
  remind(registry: Registry<PoolRecord>): Effect[] {
    return this.#outstanding(registry).map(send)
  }

  /** Signs what a command asks for, or throws the reason why no block could hold it. */
  obey(command: Command, registry: Registry<PoolRecord>): Effect[] {
    const pool = latestPool(registry, this.#member.poolId)
    const nextSequence = (field: Amendment['field']): number =>
      Math.max(pool?.sequences[field] ?? 0, this.#own[field].at(-1)?.sequence ?? 0) + 1
    // A pool that joins by declaring stake gets a voting key with it.
    const action = command.key ?? (pool || this.#own.key.length > 0 ? undefined : 'rotate')
    const amendments: Amendment[] = []
    if (action === 'rotate')
      amendments.push({ field: 'key', key: this.#member.votingKey(nextSequence('key')) })
    if (action === 'renew') amendments.push({ field: 'key', key: this.#latestKey(pool) })
    if (action === 'drop') amendments.push({ field: 'key' })
    if (command.stake !== undefined) amendments.push({ field: 'stake', stake: command.stake })

    const changes = amendments.map((each) => this.#member.signChange(nextSequence(each.field), each))
    for (const change of changes) {
      const verdict = admitChange(this.#network, registry, change)
      if (!verdict.ok) throw new QuorateError(verdict.code, verdict.detail)
    }
    for (const change of changes) this.hear(change)
    return changes.map(send)
  }

  /** For each field, the newest of the pool's own changes that a block could hold. */
  #outstanding(registry: Registry<PoolRecord>): Change[] {
    return Object.values(this.#own).flatMap(
      (changes) => changes.findLast((change) => admitChange(this.#network, registry, change).ok) ?? [],
    )
  }

  #latestKey(pool: PoolRecord | undefined): RegisteredKey {
    const own = this.#own.key.at(-1)
    const isNewer = own !== undefined && own.sequence > (pool?.sequences.key ?? 0)
    const key = isNewer && own.amendment.field === 'key' ? own.amendment.key : pool?.key
    if (key) return key
    throw new QuorateError('no-key', 'the pool has no voting key to renew; use key_rotate')
  }
}
