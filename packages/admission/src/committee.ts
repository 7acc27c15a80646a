import { fromId, type Id, invalid, QuorateError, toId } from '@quorate/engine-api/basics'
import { isStrongKey } from './crypto/ed25519.js'
import { astroluneHash, validatorId } from './crypto/hash.js'
import type { Fault } from './crypto/signatures.js'
import { Envelope, idField, struct, u32, u64, u128, writeAll } from './layout.js'

/** The most validators in a roster, seated or on standby, and so the most seats. */
export const maxRoster = 32
/** Small enough that the weights of a full roster add up within 128 bits. */
export const maxWeight = (2n ** 128n - 1n) / BigInt(maxRoster)

/** A key with its voting power. */
export interface Validator {
  readonly publicKey: Uint8Array
  readonly weight: bigint
}

/** A validator's place in a committee. */
export interface Seat extends Validator {
  readonly id: Id
  readonly idBytes: Uint8Array
  readonly index: number
}

/** The validators who vote. Built once per change of membership, and shared by every height until the next. */
export interface Committee {
  readonly seats: readonly Seat[]
  readonly seatOf: ReadonlyMap<Id, Seat>
  readonly total: bigint
  /** The least weight that is strictly more than two thirds of `total`. */
  readonly quorum: bigint
  /** The seats as the committee root hashes them. */
  readonly encodedSeats: Uint8Array
}

/** What a request, approval, vote or block is judged against: one height of one chain, and who governs it. */
export interface Context {
  readonly chainId: number
  readonly genesis: Id
  readonly height: bigint
  /** The final block before `height`. */
  readonly parent: Id
  readonly committee: Committee
  readonly committeeRoot: Id
  /** Every registered validator, standby included. */
  readonly roster: ReadonlySet<Id>
}

/** An id and its weight, as a committee root and a genesis file list them. */
export const weightedId = struct<{ id: Id; weight: bigint }>({ id: idField, weight: u128 })

const rootHash = astroluneHash('committee.v1')
const rootPrefix = new Envelope('a committee', 'ALCM\x01\0\0\0', { chainId: u32, height: u64, count: u32 })

/** The least weight that is strictly more than two thirds of `total`. */
export function quorumOf(total: bigint): bigint {
  return (2n * total) / 3n + 1n
}

/** Seats validators that are known to be distinct and sound, in the order given. */
export function seatCommittee(validators: readonly (Validator & { readonly id: Id })[]): Committee {
  const seats = validators.map(({ id, publicKey, weight }, index) => ({
    id,
    idBytes: fromId(id),
    publicKey,
    weight,
    index,
  }))
  const total = seats.reduce((sum, { weight }) => sum + weight, 0n)
  return {
    seats,
    seatOf: new Map(seats.map((seat) => [seat.id, seat])),
    total,
    quorum: quorumOf(total),
    encodedSeats: writeAll(weightedId, seats),
  }
}

/** Commits to the seats in their order, at one height of one chain. */
export function committeeRoot(chainId: number, height: bigint, { seats, encodedSeats }: Committee): Id {
  return toId(rootHash(rootPrefix.write({ chainId, height, count: seats.length }), encodedSeats))
}

/** Gives each validator its id. Throws unless they could be a roster. */
export function identifyRoster(validators: readonly Validator[]): (Validator & { readonly id: Id })[] {
  if (validators.length < 1 || validators.length > maxRoster) {
    throw new QuorateError('bad-roster', `expected 1 to ${maxRoster} validators, got ${validators.length}`)
  }
  const seen = new Set<Id>()
  return validators.map(({ publicKey, weight }, index) => {
    const id = validatorId(publicKey)
    const refuse = (code: string, reason: string): never => {
      throw new QuorateError(code, `validators[${index}]: ${reason}`)
    }
    if (!isStrongKey(publicKey)) refuse('weak-key', 'expected a strong, canonical Ed25519 key')
    if (seen.has(id)) refuse('bad-roster', 'its key is listed twice')
    if (weight < 1n || weight > maxWeight) {
      refuse('bad-roster', `expected a weight from 1 to ${maxWeight}, got ${weight}`)
    }
    seen.add(id)
    return { id, publicKey, weight }
  })
}

/**
 * The context of a height whose committee the caller already trusts. Build it once and reuse it.
 * `followHandoff` and `readHistory` derive one from genesis instead.
 */
export function createContext(
  place: Pick<Context, 'chainId' | 'genesis' | 'height' | 'parent'> & {
    /** In seat order. */
    readonly seats: readonly Validator[]
    readonly standby?: readonly Validator[]
  },
): Context {
  const { chainId, genesis, height, parent, seats, standby = [] } = place
  if (seats.length === 0) throw new QuorateError('bad-roster', 'seats: expected at least one, got none')
  const roster = identifyRoster([...seats, ...standby])
  const committee = seatCommittee(roster.slice(0, seats.length))
  return {
    chainId,
    genesis,
    height,
    parent,
    committee,
    committeeRoot: committeeRoot(chainId, height, committee),
    roster: new Set(roster.map(({ id }) => id)),
  }
}

const coordinates = [
  ['chainId', 'wrong-chain'],
  ['genesis', 'wrong-genesis'],
  ['height', 'wrong-height'],
  ['parent', 'wrong-parent'],
  ['committeeRoot', 'wrong-committee'],
] as const

/** The first coordinate, of those that `signed` has, in which it was signed for another place. */
export function placeFault(signed: Partial<Context>, context: Context): Fault {
  for (const [name, code] of coordinates) {
    if (signed[name] !== undefined && signed[name] !== context[name]) {
      return invalid(code, `expected ${name} ${context[name]}, got ${signed[name]}`)
    }
  }
  return undefined
}
