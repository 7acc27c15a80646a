// The engine's JSON methods: an operator's commands, and anyone's queries.
import { bytesToHex } from '@noble/hashes/utils.js'
import type { Chain } from '@quorate/engine-api'
import { type Id, QuorateError, toId, unwrap } from '@quorate/engine-api/basics'
import {
  hexDigits,
  parseSettings,
  settingsObject,
  unknownMethod,
  wholeNumber,
} from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { certifiedParts, envelopes } from '../chain/certified.js'
import { encodeHandoff } from '../chain/handoff.js'
import { decodeHeader } from '../chain/header.js'
import type { AdmissionTypes, ChainStatus, Command } from './types.js'

const minuteMs = 60_000
const forMs = v.optional(wholeNumber(1, 24 * 60 * minuteMs), 30 * minuteMs)
const id = v.pipe(
  hexDigits(32),
  v.transform((hex): Id => `0x${hex}`),
)
const height = v.pipe(
  wholeNumber(1),
  v.transform((value) => BigInt(value)),
)
/** A page ends after this many handoffs, or once it has this many bytes. Each costs the node a stored block. */
const [pageHandoffs, pageBytes] = [64, 256 * 1024]

function read<E extends v.ObjectEntries>(
  entries: E,
  params: unknown,
): v.InferOutput<v.StrictObjectSchema<E, undefined>> {
  return parseSettings(settingsObject(entries), params ?? {}, 'bad-params')
}

const commands: Readonly<Record<string, (params: unknown) => Command>> = {
  admission_hold: (params) => ({ kind: 'hold', ...read({ height, forMs }, params) }),
  admission_resume: (params) => ({ ...read({}, params), kind: 'resume' }),
  admission_request: (params) => ({ kind: 'request', ...read({ forMs }, params) }),
  admission_approve(params) {
    const { candidate, ...rest } = read({ candidate: id, forMs }, params)
    return { kind: 'admission', subject: candidate, ...rest }
  },
  admission_remove(params) {
    const { validator, ...rest } = read({ validator: id, forMs }, params)
    return { kind: 'removal', subject: validator, ...rest }
  },
  admission_withdraw: (params) => ({ ...read({}, params), kind: 'withdraw' }),
}

function status(_params: unknown, { head }: Chain<AdmissionTypes>): ChainStatus {
  const { genesis, membership } = head.state
  return {
    chainId: genesis.chainId,
    genesis: genesis.id,
    height: Number(head.header.height),
    head: head.header.id,
    lastHandoff: Number(membership.since),
    seats: genesis.seats,
    total: String(membership.committee.total),
    quorum: String(membership.committee.quorum),
    roster: membership.members.map((member) => ({
      id: member.id,
      publicKey: bytesToHex(member.publicKey),
      weight: String(member.weight),
      seated: member.seated,
      admittedAt: Number(member.admittedAt),
    })),
  }
}

/**
 * The handoff of block `height`, then those that changed the membership before it and above `after`, newest
 * first. Each header names the one before, so no other block is read. `next` is the next page's `height`.
 */
function handoffs(params: unknown, chain: Chain<AdmissionTypes>): unknown {
  const asked = read({ height, after: v.optional(wholeNumber(0), 0) }, params)
  const page: string[] = []
  let next = asked.height
  for (let size = 0; next > asked.after && page.length < pageHandoffs && size < pageBytes; ) {
    const block = chain.stored(next)
    if (!block)
      throw new QuorateError(
        'unknown-block',
        `block ${next} is not final; the head is ${chain.head.header.height}`,
      )
    const parts = unwrap(envelopes.precommit.split(block, certifiedParts))
    const handoff = encodeHandoff(parts)
    page.push(toId(handoff).slice(2))
    size += handoff.length
    next = unwrap(decodeHeader(parts.header)).lastHandoff
  }
  return { handoffs: page, next: next > asked.after ? Number(next) : null }
}

const queries = { admission_status: status, admission_handoffs: handoffs }

function lookUp<M>(methods: Readonly<Record<string, M>>, method: string): M {
  const found = Object.hasOwn(methods, method) ? methods[method] : undefined
  if (found) return found
  throw unknownMethod(method, Object.keys(methods))
}

export function parseCommand(method: string, params: unknown): Command {
  return lookUp(commands, method)(params)
}

export function query(method: string, params: unknown, chain: Chain<AdmissionTypes>): unknown {
  return lookUp(queries, method)(params, chain)
}
