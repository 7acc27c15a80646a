// All the changes of one block, which are judged against the same outgoing membership.
import { accept, invalid, packList, unpackList, type Verdict } from '@quorate/engine-api/basics'
import { maxCertificateBytes } from '../authorization/certificate.js'
import { maxRoster } from '../committee.js'
import type { Fault } from '../crypto/signatures.js'
import { type Change, decodeChange } from './change.js'
import { type ChainState, createMembership, type Member, type Membership } from './membership.js'

/** A change concerns a member or fills a free place, and each at most once. */
const maxChanges = maxRoster
const maxChangesBytes = maxChanges * (4 + maxCertificateBytes)

/** The changes in the order that a block holds them. */
export function bySubject(changes: readonly Change[]): Change[] {
  return changes.toSorted((left, right) => (left.subject < right.subject ? -1 : 1))
}

export function encodeChanges(changes: readonly Change[]): Uint8Array {
  return packList(changes.map(({ bytes }) => bytes))
}

export function decodeChanges(bytes: Uint8Array): Verdict<Change[]> {
  const items = bytes.length <= maxChangesBytes ? unpackList(bytes, maxChanges) : undefined
  if (!items) return invalid('malformed-changes', `expected a list of at most ${maxChanges} changes`)
  const changes: Change[] = []
  for (const item of items) {
    const change = decodeChange(item)
    if (!change.ok) return change
    if (change.value.subject <= (changes.at(-1)?.subject ?? '')) {
      return invalid('unsorted-changes', 'expected one change per validator, by ascending id')
    }
    changes.push(change.value)
  }
  return accept(changes)
}

function expels({ kind }: Change): boolean {
  return kind === 'removal' || kind === 'double-vote'
}

/** Whether the changes fit together. A place or seat that one of them frees is free from the next block. */
export function roomFault(changes: readonly Change[], { genesis, membership }: ChainState): Fault {
  const { members, committee } = membership
  const count = (test: (change: Change) => boolean): number => changes.filter(test).length
  if (members.length + count(({ kind }) => kind === 'admission') > maxRoster) {
    return invalid('roster-full', `the roster would have more than ${maxRoster} validators`)
  }
  if (committee.seats.length + count(({ kind }) => kind === 'readiness') > genesis.seats) {
    return invalid('no-free-seat', `the committee would have more than ${genesis.seats} seats`)
  }
  if (count((change) => expels(change) && committee.seatOf.has(change.subject)) === committee.seats.length) {
    return invalid('empty-committee', 'no seated validator would remain')
  }
  return undefined
}

/** The membership after changes that have no fault. */
export function applyChanges(
  changes: readonly Change[],
  { genesis, membership, context }: ChainState,
): Membership {
  if (changes.length === 0) return membership
  const changeOf = new Map(changes.map((change) => [change.subject, change]))
  const members = membership.members.flatMap((member): Member[] => {
    const change = changeOf.get(member.id)
    if (!change) return [member]
    return expels(change) ? [] : [{ ...member, seated: true }]
  })
  for (const change of changes) {
    if (change.kind !== 'admission') continue
    members.push({
      id: change.subject,
      publicKey: change.certificate.request.intent.publicKey,
      weight: genesis.newcomerWeight,
      seated: false,
      admittedAt: context.height,
    })
  }
  return createMembership(genesis.id, context.height, members)
}
