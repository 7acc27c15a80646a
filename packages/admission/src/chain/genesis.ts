import { type Id, QuorateError, toId } from '@quorate/engine-api/basics'
import { identifyRoster, maxRoster, maxWeight, type Validator, weightedId } from '../committee.js'
import { quorateHash, validatorId } from '../crypto/hash.js'
import { Envelope, keyField, readAll, u8, u32, u48, u128, writeAll } from '../layout.js'
import { astroluneFault } from './astrolune.js'

/** The rules of one network. Its genesis id commits to all of them. */
export interface Parameters {
  /** Votes name this and not the genesis, so networks that share a key must not share a chain id. */
  readonly chainId: number
  readonly startMs: number
  /** The least time from one block to the next. */
  readonly blockMs: number
  /** How long round 0 waits for its proposal. Each later round waits this much longer. */
  readonly timeoutMs: number
  /** Of a block's transactions, counting four bytes for the length of each. */
  readonly maxPayloadBytes: number
  /** The most validators that vote. The rest of the roster is on standby. */
  readonly seats: number
  /** The weight of every validator that is admitted later. */
  readonly newcomerWeight: bigint
}

/** The start of a chain. The first `seats` validators are seated, in their order. */
export interface Genesis extends Parameters {
  readonly id: Id
  readonly validators: readonly (Validator & { readonly id: Id })[]
}

/** The least and greatest value of each parameter. */
export const parameterRanges = {
  chainId: [1, 2 ** 32 - 1],
  startMs: [0, 2 ** 47],
  blockMs: [1, 3_600_000],
  timeoutMs: [2, 3_600_000],
  maxPayloadBytes: [2 ** 17, 3 * 2 ** 20],
  seats: [1, maxRoster],
  newcomerWeight: [1n, maxWeight],
} as const satisfies Record<keyof Parameters, unknown>

// Departure: AstroLune's genesis also describes accounts, capacity and rotation. Ours has its own magic.
const envelope = new Envelope<Parameters>('a genesis file', 'QAGENS01', {
  chainId: u32,
  startMs: u48,
  blockMs: u32,
  timeoutMs: u32,
  maxPayloadBytes: u32,
  seats: u8,
  newcomerWeight: u128,
})
const genesisHash = quorateHash('genesis.v1')

/** The contents of `genesis.bin`, which lists ids and weights, and of `validators.bin`, which has the keys. */
export function encodeGenesis(genesis: Omit<Genesis, 'id'>): { genesis: Uint8Array; validators: Uint8Array } {
  const keys = genesis.validators.map(({ publicKey }) => publicKey)
  return {
    genesis: envelope.write(genesis, writeAll(weightedId, genesis.validators)),
    validators: writeAll(keyField, keys),
  }
}

/** Checks the parameters and validators of a network, and gives it its id. Throws on a fault. */
export function createGenesis(parameters: Parameters, validators: readonly Validator[]): Genesis {
  for (const [name, [min, max]] of Object.entries(parameterRanges)) {
    const value = parameters[name as keyof Parameters]
    if (!(value >= min && value <= max)) {
      throw new QuorateError('bad-genesis', `${name}: expected ${min} to ${max}, got ${value}`)
    }
  }
  const genesis = { ...parameters, validators: identifyRoster(validators) }
  return { ...genesis, id: toId(genesisHash(encodeGenesis(genesis).genesis)) }
}

/** Reads `genesis.bin` with `validators.bin`, whose keys may come in any order. Throws on a fault. */
export function decodeGenesis(genesis: Uint8Array, validators: Uint8Array): Genesis {
  const refusal = astroluneFault('genesis', genesis) ?? envelope.refusal(genesis, 'any')
  if (refusal) throw new QuorateError(refusal.code, refusal.detail)
  const count = (genesis.length - envelope.size) / weightedId.size
  if (!Number.isInteger(count) || count > maxRoster) {
    throw new QuorateError(
      'wrong-length',
      `the genesis does not end with a list of at most ${maxRoster} validators`,
    )
  }
  if (validators.length !== count * keyField.size) {
    const detail = `expected ${count} keys of ${keyField.size} bytes for this genesis, got ${validators.length} bytes`
    throw new QuorateError('wrong-validators', detail)
  }
  const keys = new Map(readAll(keyField, validators, 0).map((key) => [validatorId(key), key]))
  const roster = readAll(weightedId, genesis, envelope.size).map(({ id, weight }) => {
    const publicKey = keys.get(id)
    if (!publicKey)
      throw new QuorateError('wrong-validators', `the key of genesis validator ${id} is missing`)
    return { publicKey, weight }
  })
  return createGenesis(envelope.read(genesis), roster)
}
