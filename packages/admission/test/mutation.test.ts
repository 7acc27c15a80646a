// Mutates every kind of envelope from one seed. No decoder may throw, and whatever one accepts must encode to
// the very bytes that it was given. QUORATE_MUTATIONS=1000000 runs the full campaign.
import { encodePayload, seededRandom, unwrap } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { decodeEndorsement, encodeEndorsement } from '../src/authorization/endorsement.js'
import { decodeCertifiedBlock, encodeCertifiedBlock } from '../src/chain/block.js'
import { encodeChanges } from '../src/chain/changes.js'
import { encodeHandoff } from '../src/chain/handoff.js'
import { decodeHeader, encodeHeader } from '../src/chain/header.js'
import { decodeReadiness, signReadiness } from '../src/chain/readiness.js'
import { decodeDoubleVote, encodeDoubleVote } from '../src/consensus/double-vote.js'
import { encodeVoteCertificate } from '../src/consensus/finality.js'
import { decodeProposal, signProposal } from '../src/consensus/proposal.js'
import { signVote } from '../src/consensus/vote.js'
import * as api from '../src/index.js'
import {
  approvalBy,
  candidate,
  certificateBy,
  chainOf,
  flipBit,
  fromHex,
  hex,
  idOf,
  keys,
  overwrite,
  range,
  voteBy,
  votesBy,
} from './kit.js'

const inputs = Number(process.env.QUORATE_MUTATIONS ?? 20_000)

/** Makes the signing functions, which are the only encoders of signed messages, repeat a given signature. */
const echo = ({ signature }) => ({ publicKey: keys[4].publicKey, sign: () => signature })
const encodeVote = (vote) => signVote(echo(vote), { idBytes: fromHex(vote.voter.slice(2)) }, vote)
const partsOf = ({ header, changes, payload }) => ({
  header: encodeHeader(header),
  changes: encodeChanges(changes),
  payload: payload && encodePayload(payload),
})
const reencoded = (block) => ({ ...block, parts: partsOf(block) })

async function formats() {
  const chain = await chainOf([1, 1, 1, 1, 1], { seats: 4 })
  const { context } = chain
  const requests = [
    api.requestAdmission(candidate, context),
    api.requestRemoval(keys[0].publicKey, context),
  ].map(unwrap)
  const payload = { transactions: [new Uint8Array(12), new Uint8Array(9)] }
  const blocks = [
    chain.draft(),
    chain.draft([chain.admit(40), chain.doubleVote(1), chain.ready(4)], { payload }),
  ]
  const votesFor = (block, phase) => votesBy([0, 1, 2], context, phase, 1, block.header.id)
  return [
    [api.decodeRequest, api.encodeRequest, requests.map(api.encodeRequest)],
    [
      api.decodeApproval,
      api.encodeApproval,
      requests.map((request) => api.encodeApproval(approvalBy(0, request))),
    ],
    [
      api.decodeCertificate,
      api.encodeCertificate,
      requests.flatMap((request) =>
        [1, 3, 32].map((count) => api.encodeCertificate(certificateBy(range(count), request))),
      ),
    ],
    [
      decodeEndorsement,
      encodeEndorsement,
      requests.map((request) => encodeEndorsement({ request, approval: approvalBy(0, request) })),
    ],
    [
      api.decodeVote,
      encodeVote,
      [voteBy(0, context, 'prevote', 0).bytes, voteBy(0, context, 'precommit', 3, idOf(5)).bytes],
    ],
    [api.decodeFinality, encodeVoteCertificate, [encodeVoteCertificate(votesFor(blocks[0], 'precommit'))]],
    [
      decodeDoubleVote,
      ({ first, second }) =>
        encodeDoubleVote(...[second, first].map((vote) => ({ ...vote, bytes: encodeVote(vote) }))),
      [chain.doubleVote(0).bytes],
    ],
    [
      decodeReadiness,
      (readiness) =>
        overwrite(signReadiness(echo(readiness), readiness), 48, fromHex(readiness.validator.slice(2))),
      [chain.ready(4).bytes],
    ],
    [decodeHeader, encodeHeader, [blocks[0].parts.header]],
    [
      decodeProposal,
      (proposal) =>
        signProposal(echo(proposal), proposal, proposal.round, reencoded(proposal.block), proposal.proof),
      [
        signProposal(keys[0], context, 0, blocks[0]),
        signProposal(keys[0], context, 2, blocks[1], votesFor(blocks[1], 'prevote')),
      ],
    ],
    [
      (bytes) => decodeCertifiedBlock('precommit', bytes),
      (block) => encodeCertifiedBlock(reencoded(block)),
      blocks.map((block) => chain.seal(block)),
    ],
    [
      api.decodeHandoff,
      (handoff) => encodeHandoff({ ...partsOf(handoff), votes: encodeVoteCertificate(handoff.finality) }),
      blocks.map((block) => unwrap(api.handoffOf(chain.seal(block)))),
    ],
  ].flatMap(([decode, encode, seeds]) => seeds.map((bytes) => ({ decode, encode, bytes })))
}

const join = (...parts) => new Uint8Array(Buffer.concat(parts))
const mutations = [
  (bytes, at, random) => flipBit(bytes, at * 8 + random(8)),
  (bytes, at, random) => bytes.with(at, [0, 1, 2, 32, 33, 127, 128, 255][random(8)]),
  (bytes, at, random) => bytes.slice().fill(random(2) * 255, at, at + [4, 8, 32][random(3)]),
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, random) => join(bytes.subarray(0, at), bytes.subarray(at + [1, 96][random(2)])),
  (bytes, at, random) => join(bytes.subarray(0, at), Uint8Array.of(random(256)), bytes.subarray(at)),
  (bytes, at) => join(bytes, bytes.subarray(at, at + 96)),
  (bytes) => join(bytes.subarray(0, -192), bytes.subarray(-96), bytes.subarray(-192, -96)),
  (bytes, at, _random, other) => join(bytes.subarray(0, at), other.subarray(at)),
]

test(`${inputs} mutated envelopes crash no decoder, and none that is accepted encodes differently`, {
  timeout: 3_600_000,
}, async () => {
  const seeds = await formats()
  const random = seededRandom(Uint8Array.of(7), 'mutation campaign')
  const accepted = seeds.map(() => 0)
  const failures = []
  for (let input = 0; input < inputs; input++) {
    const { decode, encode, bytes: original } = seeds[input % seeds.length]
    let bytes = original
    for (let left = 1 + random(3); left > 0 && bytes.length > 0; left--) {
      bytes = mutations[random(mutations.length)](
        bytes,
        random(bytes.length),
        random,
        seeds[random(seeds.length)].bytes,
      )
    }
    const verdict = decode(bytes)
    if (!verdict.ok || Buffer.compare(bytes, original) === 0) continue
    accepted[input % seeds.length]++
    if (Buffer.compare(encode(verdict.value), bytes) !== 0) failures.push({ input, bytes: hex(bytes) })
  }
  expect(failures.slice(0, 3)).toEqual([])
  expect(accepted).not.toContain(0)
})
