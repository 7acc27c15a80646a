import type { Effect } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import type { PoolRecord } from '../ledger/epoch.js'
import type { Network } from '../ledger/network.js'
import { admitChange } from '../ledger/registration.js'
import { amendRegistry, latestPool, type RegisteredKey, type Registry } from '../stake/index.js'
import { maxBlockChanges } from '../wire/block.js'
import type { Amendment, Change } from '../wire/change.js'
import type { Command } from './commands.js'
import { encodeChange, type Member } from './member.js'

/** Changes beyond this are not kept. Their pools send them again until a block holds them. */
const maxWaitingChanges = 4096

function send(change: Change): Effect {
  const duty = { lane: change.amendment.field, position: [BigInt(change.sequence)] }
  return { kind: 'send', bytes: encodeChange(change), duty }
}

/** Holds the changes that wait for this pool's next block, and signs the pool's own. */
export class Registrar {
  readonly #network: Network
  readonly #member: Member
  /** The latest for each pool and field, which supersedes the earlier ones. */
  readonly #waiting = new Map<string, Change>()
  /** Kept after a block holds them, since that block may yet be replaced. */
  readonly #own = new Map<Amendment['field'], Change>()

  constructor(network: Network, member: Member) {
    this.#network = network
    this.#member = member
  }

  /** Takes a verified change. */
  hear(change: Change): void {
    const { poolId, sequence, amendment } = change
    const key = `${amendment.field}/${poolId}`
    const earlier = this.#waiting.get(key)
    if (earlier ? sequence > earlier.sequence : this.#waiting.size < maxWaitingChanges) {
      this.#waiting.set(key, change)
    }
    if (poolId === this.#member.poolId && sequence > (this.#own.get(amendment.field)?.sequence ?? 0)) {
      this.#own.set(amendment.field, change)
    }
  }

  /** The changes for a block, its issuer's first and then the oldest. Those that it cannot hold are dropped. */
  select(registry: Registry<PoolRecord>): Change[] {
    const chosen: Change[] = []
    amendRegistry(
      registry,
      [...new Set([...this.#own.values(), ...this.#waiting.values()])],
      (draft, change) => {
        if (chosen.length === maxBlockChanges) return undefined
        this.#waiting.delete(`${change.amendment.field}/${change.poolId}`)
        const verdict = admitChange(this.#network, draft, change)
        if (verdict.ok) chosen.push(change)
        return verdict.ok ? verdict.value : undefined
      },
    )
    return chosen
  }

  /** Sends again those of the pool's own changes that the chain still lacks. */
  remind(registry: Registry<PoolRecord>): Effect[] {
    return [...this.#own.values()]
      .filter((change) => admitChange(this.#network, registry, change).ok)
      .map(send)
  }

  /** Signs what a command asks for, or throws the reason why no block could hold it. */
  obey(command: Command, registry: Registry<PoolRecord>): Effect[] {
    const pool = latestPool(registry, this.#member.poolId)
    const nextSequence = (field: Amendment['field']): number =>
      Math.max(pool?.sequences[field] ?? 0, this.#own.get(field)?.sequence ?? 0) + 1
    // A pool that joins by declaring stake gets a voting key with it.
    const action = command.key ?? (pool || this.#own.has('key') ? undefined : 'rotate')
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

  #latestKey(pool: PoolRecord | undefined): RegisteredKey {
    const own = this.#own.get('key')
    const isNewer = own !== undefined && own.sequence > (pool?.sequences.key ?? 0)
    const key = isNewer && own.amendment.field === 'key' ? own.amendment.key : pool?.key
    if (key) return key
    throw new QuorateError('no-key', 'the pool has no voting key to renew; use key_rotate')
  }
}
