import { type Id, toId } from '@quorate/engine-api/basics'
import { type Committee, type Context, committeeRoot, seatCommittee, type Validator } from '../committee.js'
import { quorateHash, validatorId } from '../crypto/hash.js'
import {
  Envelope,
  type Field,
  idField,
  keyField,
  readAll,
  struct,
  u8,
  u64,
  u128,
  writeAll,
} from '../layout.js'
import type { Genesis } from './genesis.js'

/** A validator of the roster. */
export interface Member extends Validator {
  readonly id: Id
  /** False on standby, where it has no power. */
  readonly seated: boolean
  /** The height of the block that admitted it, or zero. */
  readonly admittedAt: bigint
}

/** The roster and committee from one handoff to the next. */
export interface Membership {
  /** Covers the genesis, `since` and every member, so no two memberships of any chain share it. */
  readonly id: Id
  /** The height of the block that made it, or zero. */
  readonly since: bigint
  /** In order of admission, which is also seat order. */
  readonly members: readonly Member[]
  readonly committee: Committee
  readonly roster: ReadonlySet<Id>
}

/** What is known after a final block: all that a full node or a light client needs to judge the next. */
export interface ChainState {
  readonly genesis: Genesis
  readonly membership: Membership
  /** Of the next height. */
  readonly context: Context
}

const flag: Field<boolean> = {
  size: 1,
  read: (bytes, offset) => u8.read(bytes, offset) !== 0,
  write: (value, bytes, offset) => u8.write(Number(value), bytes, offset),
}
const memberField = struct<Omit<Member, 'id'>>({
  publicKey: keyField,
  weight: u128,
  seated: flag,
  admittedAt: u64,
})
const envelope = new Envelope('a membership', 'QAMEMB01', { genesis: idField, since: u64 })
const membershipHash = quorateHash('membership.v1')

export function encodeMembership(
  genesis: Id,
  { since, members }: Pick<Membership, 'since' | 'members'>,
): Uint8Array {
  return envelope.write({ genesis, since }, writeAll(memberField, members))
}

export function createMembership(genesis: Id, since: bigint, members: readonly Member[]): Membership {
  return {
    id: toId(membershipHash(encodeMembership(genesis, { since, members }))),
    since,
    members,
    committee: seatCommittee(members.filter(({ seated }) => seated)),
    roster: new Set(members.map(({ id }) => id)),
  }
}

/** Reads the membership that has this id on this chain, or nothing if the bytes are any others. */
export function decodeMembership(bytes: Uint8Array, genesis: Id, id: Id): Membership | undefined {
  if (toId(membershipHash(bytes)) !== id || envelope.refusal(bytes, 'any')) return undefined
  if ((bytes.length - envelope.size) % memberField.size !== 0) return undefined
  const members = readAll(memberField, bytes, envelope.size).map((member) => ({
    ...member,
    id: validatorId(member.publicKey),
  }))
  const membership = createMembership(genesis, envelope.read(bytes).since, members)
  return membership.id === id ? membership : undefined
}

export function findMember({ members }: Membership, id: Id): Member | undefined {
  return members.find((member) => member.id === id)
}

/** The state in which `membership` governs `height`, on top of `parent`. */
export function stateAt(genesis: Genesis, membership: Membership, height: bigint, parent: Id): ChainState {
  const { chainId } = genesis
  const { committee, roster } = membership
  const root = committeeRoot(chainId, height, committee)
  const context = { chainId, genesis: genesis.id, height, parent, committee, committeeRoot: root, roster }
  return { genesis, membership, context }
}

/** The state before the first block, from which a light client starts. */
export function genesisState(genesis: Genesis): ChainState {
  const members = genesis.validators.map((validator, index) => ({
    ...validator,
    seated: index < genesis.seats,
    admittedAt: 0n,
  }))
  return stateAt(genesis, createMembership(genesis.id, 0n, members), 1n, genesis.id)
}
