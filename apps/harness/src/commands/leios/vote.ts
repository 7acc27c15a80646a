import { equalBytes, QuorateError } from '@quorate/engine-api/basics'
import {
  type Bls,
  encodeVote,
  explainKeyless,
  findStanding,
  type KeyedPool,
  loadBls,
  parsePoolId,
  signVote,
} from '@quorate/leios-committee/rules'
import { readKeyFile, signerOf } from './input.js'
import type { SeatingOptions } from './options.js'
import { deliver, printRefusal, toHex } from './output.js'

interface Options
  extends Omit<SeatingOptions, 'stake' | 'size'>,
    Partial<Pick<SeatingOptions, 'stake' | 'size'>> {
  readonly signingKey: string
  readonly rbHash: Uint8Array
  readonly seat?: number
  readonly pool?: string
  readonly out?: string
}

type Seating = number | { readonly code: string; readonly detail: string; readonly seat?: number }

function findHolder(
  pools: readonly KeyedPool[],
  publicKey: Uint8Array,
  named?: string,
): KeyedPool | undefined {
  const poolId = named === undefined ? undefined : parsePoolId(named.trim())
  const holders = pools.filter(
    (pool) =>
      pool.key && equalBytes(pool.key.publicKey, publicKey) && pool.poolId === (poolId ?? pool.poolId),
  )
  if (holders.length <= 1) return holders[0]
  throw new QuorateError(
    'shared-key',
    `${holders.length} pools have registered this key; choose one with --pool`,
  )
}

async function findSeat(bls: Bls, publicKey: Uint8Array, options: Options): Promise<Seating> {
  const { stake, size, pool } = options
  if (stake === undefined && size === undefined && pool === undefined && options.seat !== undefined)
    return options.seat
  if (stake === undefined || size === undefined) {
    throw new QuorateError('no-seat-given', 'give --seat alone, or --stake and --size to look the seat up')
  }
  const { readEpoch, remarkOnGaps } = await import('./epoch.js')
  const seating = { ...options, stake, size }
  const epoch = await readEpoch(seating)
  remarkOnGaps(epoch, seating)
  const { poolId } = findHolder(epoch.pools, publicKey, pool) ?? {}
  if (poolId === undefined) {
    return {
      code: 'unregistered-key',
      detail: `${stake} does not list this key${pool ? ' for that pool' : ''}`,
    }
  }
  const standing = findStanding(bls, epoch.pools, { ...epoch.rules, poolId })
  const { seat } = standing
  if (seat === undefined) return { code: 'not-seated', detail: `pool ${poolId} is not among the top ${size}` }
  if (standing.keyless) {
    return {
      code: 'keyless-seat',
      detail: `seat ${seat} cannot sign: ${explainKeyless(standing, options.profile)}`,
      seat,
    }
  }
  if (seat === (options.seat ?? seat)) return seat
  return { code: 'wrong-seat', detail: `this key has seat ${seat}, not ${options.seat}`, seat }
}

export async function vote(options: Options): Promise<void> {
  const { signingKey: path, rbHash, profile } = options
  const file = readKeyFile(path)
  // A signature and at most one proof take less time than the fast back end does to load.
  const bls = await loadBls(options.crypto ?? 'portable')
  const signer = signerOf(bls, path, file)
  const seat = await findSeat(bls, signer.publicKey, options)
  if (typeof seat !== 'number') return printRefusal(options, seat)
  const vote = signVote(signer, rbHash, seat, profile)
  const fields = { profile, announcingRbHash: toHex(rbHash), seat, signature: toHex(vote.signature) }
  deliver(options, encodeVote(vote), `vote of seat ${seat}`, fields)
}
