import type { KeyedPool, RegisteredKey } from '@quorate/praos/stake'
import { hex } from '@scure/base'
import type { Committee, KeyRules, Seat } from './committee.js'
import { rulesOf } from './profile.js'

/** Something that an operator should know of a committee. With an `error`, it can make no certificate. */
export interface Finding {
  readonly level: 'error' | 'warning' | 'info'
  readonly code: string
  readonly detail: string
  /** The seats concerned. */
  readonly seats?: readonly number[]
}

/** A registration reaches the committee two epoch boundaries after its transaction. */
export const activationEpochs = 2

const seatsNamed = 8

/** Whether a key is too new for an epoch's snapshot, as one from a node's live pool state can be. */
export function isAfterSnapshot(key: RegisteredKey | undefined, epoch: number | undefined): boolean {
  // Keys of epoch 0 may be in genesis, which needs no snapshot.
  return epoch !== undefined && (key?.registeredEpoch ?? 0) >= Math.max(epoch, 1)
}

function repeatedKeys(seats: readonly Seat[]): (seat: Seat) => boolean {
  const names = seats.map(({ publicKey }) => publicKey && hex.encode(publicKey))
  const uses = new Map<string | undefined, number>()
  for (const name of names) if (name) uses.set(name, (uses.get(name) ?? 0) + 1)
  return ({ index }) => (uses.get(names[index]) ?? 0) > 1
}

/** What is amiss with the seats' keys, warnings first. `ranked` begins with the seats' pools, in order. */
export function findKeyFaults(
  committee: Committee,
  ranked: readonly KeyedPool[],
  { epoch }: KeyRules,
): Finding[] {
  if (!ranked.some(({ key }) => key)) {
    return [
      {
        level: 'info',
        code: 'no-keys',
        detail: 'no pool has a key, so the figures assume that every seat will',
      },
    ]
  }
  const { other } = rulesOf(committee.profile)
  const faults: readonly [Finding['level'], string, string, (seat: Seat) => boolean][] = [
    ['warning', 'bad-proof', 'invalid proof of possession', ({ keyless }) => keyless === 'bad-proof'],
    [
      'warning',
      'other-profile',
      `proof valid only under profile ${other}`,
      ({ keyless }) => keyless === 'other-profile',
    ],
    ['warning', 'expired', 'key expired', ({ keyless }) => keyless === 'expired'],
    [
      'warning',
      'expiring',
      'key expires within two epochs, which is as long as a new one takes to count',
      ({ publicKey, lastEpoch = Number.POSITIVE_INFINITY }) =>
        publicKey !== undefined && epoch !== undefined && lastEpoch < epoch + activationEpochs,
    ],
    [
      'warning',
      'key-too-new',
      "key registered after this epoch's snapshot was taken; give the keys of that snapshot",
      ({ index }) => isAfterSnapshot(ranked[index]?.key, epoch),
    ],
    // The Blueprint page allows it, and late revisions of the ledger refuse it at registration.
    ['warning', 'repeated-key', 'key shared with another seat', repeatedKeys(committee.seats)],
    ['info', 'no-key', 'no key registered', ({ keyless }) => keyless === 'none'],
    [
      'info',
      'expiry-unjudged',
      `key taken as unexpired, since ${epoch === undefined ? "the committee's epoch" : 'its registration epoch'} is not given`,
      ({ publicKey, lastEpoch }) =>
        publicKey !== undefined && (epoch === undefined || lastEpoch === undefined),
    ],
  ]
  return faults.flatMap(([level, code, fault, applies]) => {
    const seats = committee.seats.filter(applies).map(({ index }) => index)
    const more = seats.length > seatsNamed ? ` and ${seats.length - seatsNamed} more` : ''
    const detail = `${seats.length === 1 ? 'seat' : 'seats'} ${seats.slice(0, seatsNamed).join(', ')}${more}: ${fault}`
    return seats.length > 0 ? [{ level, code, detail, seats }] : []
  })
}
