import type { Effect } from '@quorate/engine-api'
import { type Id, QuorateError, type Random } from '@quorate/engine-api/basics'
import type { Proposal } from '../rules/sealing.js'
import { isSigner, type Snapshot } from '../rules/snapshot.js'
import type { CliqueTypes } from './types.js'

/** A record's key is this, whose number is the format's version, and the address. Its value is 1 or 0. */
const keyPrefix = 'proposal/1/'
const maxProposals = 4096

/** The operator's wishes. One stays until it is discarded, even after it passes, since a reorg can undo that. */
export class Proposals {
  readonly #wishes = new Map<Id, boolean>()

  constructor(saved: ReadonlyMap<string, Uint8Array>) {
    for (const [key, value] of saved) {
      if (key.startsWith(keyPrefix)) this.#wishes.set(key.slice(keyPrefix.length) as Id, value[0] === 1)
    }
  }

  change({ address, authorize }: CliqueTypes['command'], head: Snapshot): Effect[] {
    const key = keyPrefix + address
    if (authorize === undefined) {
      this.#wishes.delete(address)
      return [{ kind: 'save', key, value: null }]
    }
    if (this.#wishes.size >= maxProposals && !this.#wishes.has(address)) {
      throw new QuorateError(
        'too-many-proposals',
        `there are already ${maxProposals} proposals; discard some first`,
      )
    }
    this.#wishes.set(address, authorize)
    const effects: Effect[] = [{ kind: 'save', key, value: Uint8Array.of(Number(authorize)) }]
    if (head.signers.every((signer) => this.#wishes.get(signer) === false)) {
      const detail =
        'the proposals would drop every signer, and no block can follow the one that drops the last'
      effects.push({ kind: 'report', code: 'dropping-last-signer', detail })
    }
    return effects
  }

  /** One of the proposals that would change something on `parent`. */
  draw(parent: Snapshot, random: Random): Proposal | undefined {
    const useful = [...this.#wishes].filter(([address, authorize]) => authorize !== isSigner(parent, address))
    const [address, authorize] = (useful.length > 0 && useful[random(useful.length)]) || []
    return address && { address, authorize: authorize === true }
  }

  toJson(): Record<Id, boolean> {
    return Object.fromEntries(this.#wishes)
  }
}
