import { unwrap } from '@quorate/engine-api'
import { describe, expect, test } from 'vitest'
import { readVector } from '../../../test-support/vectors.js'
import { approvalDigests } from '../src/authorization/approval.js'
import { consentDigest } from '../src/authorization/request.js'
import { committeeRoot, quorumOf, seatCommittee } from '../src/committee.js'
import { decodeDoubleVote, encodeDoubleVote } from '../src/consensus/double-vote.js'
import { encodeVoteCertificate } from '../src/consensus/finality.js'
import { signVote, voteDigests } from '../src/consensus/vote.js'
import { isStrongKey } from '../src/crypto/ed25519.js'
import { astroluneHash } from '../src/crypto/hash.js'
import {
  assembleCertificate,
  createContext,
  decodeApproval,
  decodeCertificate,
  decodeFinality,
  decodeGenesis,
  decodeHandoff,
  decodeVote,
  encodeApproval,
  encodeCertificate,
  encodeRequest,
  requestAdmission,
  signApproval,
  signingKey,
  verifyCertificate,
  verifyFinality,
  verifySignature,
  verifyVote,
} from '../src/index.js'
import { byVoter } from '../src/quorum.js'
import { backEnds, codeOf, fromHex, hex, withCode } from './kit.js'

const [potb, weighted, strict, rebuilt, upstream] = [
  'admission-potb-v1',
  'admission-weighted',
  'ed25519-strict',
  'potb-v1-rebuilt',
  'upstream-digests',
].map((name) => readVector(`admission/vectors/${name}.json`))
const fileOf = (name) => fromHex(rebuilt.files.find((file) => file.name === name).bytes)

function contextOf({ chainId, genesis, height, parent, seats, roster = [] }) {
  const validator = ({ publicKey, weight }) => ({ publicKey: fromHex(publicKey), weight: BigInt(weight) })
  const standby = roster.filter(({ id }) => !seats.some((seat) => seat.id === id)).map(validator)
  const place = { chainId, genesis: `0x${genesis}`, height: BigInt(height), parent: `0x${parent}` }
  return createContext({ ...place, seats: seats.map(validator), standby })
}

describe.each(backEnds)('on the %s back end', (crypto) => {
  const options = { crypto }
  const keyOf = ({ seed }) => signingKey(fromHex(seed), options)
  const judge = (bytes, context) => verifyCertificate(unwrap(decodeCertificate(bytes)), context, options)

  test.each(strict.cases)('strict Ed25519: $name', (vector) => {
    const [publicKey, message, signature] = [vector.publicKey, vector.message, vector.signature].map(fromHex)
    expect(isStrongKey(publicKey)).toBe(vector.expectedKeyAccepted)
    // Often enough that the portable back end also answers from its tables.
    for (let use = 0; use < 16; use++) {
      expect(verifySignature(publicKey, message, signature, options)).toBe(vector.expectedValid)
    }
  })

  test.each([potb.admission, weighted])(
    'root, request and approvals of chain $chainId match byte for byte',
    (vector) => {
      const context = contextOf(vector)
      expect([context.committeeRoot, context.committee.quorum]).toEqual([
        `0x${vector.committeeRoot}`,
        BigInt(vector.quorum),
      ])
      const request = unwrap(requestAdmission(keyOf(vector.candidate), context))
      expect(hex(consentDigest(request.intent))).toBe(vector.consentHash)
      expect(hex(encodeRequest(request))).toBe(vector.request)
      expect([request.id, request.subject]).toEqual([`0x${vector.requestId}`, `0x${vector.candidate.id}`])
      for (const { voter, approvalHash, approval } of vector.approvals) {
        const key = keyOf(vector.seats.find(({ id }) => id === voter))
        expect(hex(approvalDigests(request)(fromHex(voter)))).toBe(approvalHash)
        expect(hex(encodeApproval(unwrap(signApproval(key, request, context, options))))).toBe(approval)
      }
    },
  )

  test("the certificate in upstream's fixture verifies, and is what assembly gives", () => {
    const { file, offset, length } = potb.certificateLocation
    const bytes = fileOf(file).subarray(offset, offset + length)
    const context = contextOf(potb.admission)
    expect(unwrap(judge(bytes, context))).toBe(30n)
    const approvals = potb.admission.approvals.map(({ approval }) =>
      unwrap(decodeApproval(fromHex(approval))),
    )
    const assembled = assembleCertificate(
      unwrap(decodeCertificate(bytes)).request,
      approvals.reverse(),
      context,
      options,
    )
    expect(hex(encodeCertificate(unwrap(assembled)))).toBe(potb.admission.certificate)
  })

  test.each(weighted.cases)('unequal weights: $name', ({ certificate, expected }) => {
    const code = { ok: 'ok', InvalidCertificate: 'no-quorum', UnknownVoter: 'unknown-voter' }[expected]
    expect(codeOf(judge(fromHex(certificate), contextOf(weighted)))).toBe(code)
  })

  test.each(potb.heights)('precommits and finality certificate of height $height', (vector) => {
    const context = contextOf({ ...potb.admission, roster: [], ...vector })
    const votes = vector.precommits.map((bytes) => unwrap(decodeVote(fromHex(bytes))))
    for (const vote of votes) {
      const seat = unwrap(verifyVote(vote, context, options))
      expect(signVote(keyOf(vector.seats[seat.index]), seat, vote)).toEqual(vote.bytes)
    }
    expect(hex(encodeVoteCertificate({ ...votes[0], signatures: byVoter(votes) }))).toBe(
      vector.finalityCertificate,
    )
    const certificate = unwrap(decodeFinality(fromHex(vector.finalityCertificate)))
    expect(unwrap(verifyFinality(certificate, `0x${vector.blockHash}`, context, options))).toBe(
      context.committee.total,
    )
  })

  test('the double vote decodes, verifies and encodes again', () => {
    const { first, second } = unwrap(decodeDoubleVote(fromHex(potb.doubleVote)))
    const context = contextOf({ ...potb.admission, roster: [], ...potb.heights[0] })
    expect([first, second].map((vote) => codeOf(verifyVote(vote, context, options)))).toEqual(['ok', 'ok'])
    expect(hex(encodeDoubleVote(second, first))).toBe(potb.doubleVote)
  })
})

describe("upstream's own digests", () => {
  const vectorOf = (name) => upstream.digests.find((digest) => digest.name === name)
  const ballotOf = (input) => ({
    phase: 'precommit',
    ...input,
    height: BigInt(input.height),
    block: `0x${input.block}`,
    committeeRoot: `0x${input.committeeRoot}`,
  })

  test('of a vote', () => {
    const { input, upstreamDigest } = vectorOf('vote signing hash')
    expect(hex(voteDigests(ballotOf(input))(fromHex(input.voter)))).toBe(upstreamDigest)
  })

  test('of a committee', () => {
    const { input, upstreamDigest } = vectorOf('committee root')
    const committee = seatCommittee(
      input.members.map(({ id, weight }) => ({ id: `0x${id}`, weight: BigInt(weight) })),
    )
    expect(committeeRoot(input.chainId, BigInt(input.height), committee)).toBe(`0x${upstreamDigest}`)
  })

  test('of a finality certificate', () => {
    const { input, upstreamDigest } = vectorOf('finality certificate commitment')
    const signatures = input.signatures.map(({ voter, signature }) => ({
      voter: `0x${voter}`,
      signature: fromHex(signature),
    }))
    expect(hex(astroluneHash('finality.v1')(encodeVoteCertificate({ ...ballotOf(input), signatures })))).toBe(
      upstreamDigest,
    )
  })

  test.each(upstream.quorum.cases)('and its quorum of $total', ({ total, quorum }) => {
    expect(quorumOf(BigInt(total))).toBe(BigInt(quorum))
  })
})

test("AstroLune's genesis files and handoffs are refused by name", () => {
  const versionOne = upstream.digests.find(({ name }) => name === 'genesis commitment').computedBytes
  for (const genesis of [potb.configuration, weighted.genesisBin, versionOne]) {
    expect(() => decodeGenesis(fromHex(genesis), fromHex(potb.validatorsBin))).toThrow(
      withCode('astrolune-file'),
    )
  }
  expect(codeOf(decodeHandoff(fileOf('height-1-handoff.bin')))).toBe('astrolune-file')
})
