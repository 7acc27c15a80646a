// Each function fills a folder with what some commands read, from a fresh seed.
import { randomBytes, randomInt } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  assembleCertificate,
  decodeGenesis,
  decodeRequest,
  encodeApproval,
  encodeCertificate,
  encodeGenesis,
  genesisState,
  signApproval,
  signingKey,
} from '@quorate/admission'
import { headerToJson, loadRules } from '@quorate/clique'
import { writeGenesis } from '@quorate/clique/genesis'
import { toId, unwrap } from '@quorate/engine-api/basics'
import { encodeVote, loadBls, proveKey, signVote } from '@quorate/leios-committee/rules'
import { rankPools } from '@quorate/praos/stake'
import { encodeChainFile } from '../../../apps/harness/src/network/chain-file.js'
import { quorate } from '../../command.js'
import { churningChain } from '../admission/inputs.js'
import { freshSigners, generateChain, period } from '../clique/chains.js'
import { drawPools, drawSigner, writeStake } from '../leios/election.js'
import { generatePools } from '../sortition/inputs.js'

/** The first pool of `stake.csv`. */
export const poolId: string = randomBytes(28).toString('hex')
/** What the votes are for. */
export const rbHash: Uint8Array = randomBytes(32)

function writeAll(folder: string, files: Readonly<Record<string, Uint8Array | string>>): void {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content)
}

export function writePools(folder: string, count: number): void {
  writeStake(folder, [{ poolId, stake: 10n ** 12n }, ...generatePools(count - 1)], 'stake.csv')
}

/** A Leios committee with real proofs, a vote from every seat, and their certificate. */
export async function writeElection(folder: string, seats: number): Promise<void> {
  const bls = await loadBls('fast')
  const owners = rankPools(drawPools(seats)).map((pool) => ({ ...pool, signer: drawSigner(bls) }))
  const pools = owners.map(({ signer, ...pool }) => ({ ...pool, key: proveKey(signer) }))
  writeStake(folder, pools, 'stake.csv')
  const votes = owners.map(({ signer }, seat) => encodeVote(signVote(signer, rbHash, seat)))
  writeAll(folder, { 'votes.cbor': Buffer.concat(votes) })
  quorate(`leios certify votes.cbor --stake stake.csv --size ${seats} --out cert.cbor`.split(' '), folder)
}

/** A Clique chain with a signer for every three headers, as RLP and as JSON Lines. */
export async function writeHeaders(folder: string, count: number): Promise<void> {
  const rules = await loadRules({ period })
  const headers = [...generateChain(rules, freshSigners(rules, count / 3), count)]
  const lines = headers.map((bytes) => JSON.stringify(headerToJson(unwrap(rules.decode(bytes)))))
  writeAll(folder, { 'chain.rlp': Buffer.concat(headers), 'chain.jsonl': lines.join('\n') })
}

/** A Clique genesis in which every account is also a signer. */
export function writeAccounts(folder: string, count: number): void {
  const signers = Array.from({ length: count }, () => toId(randomBytes(20)))
  const balances = signers.map((address) => [address, BigInt(randomInt(2 ** 47))] as const)
  writeAll(folder, {
    'genesis.json': JSON.stringify(writeGenesis({ chainId: 7, period, signers, balances })),
  })
}

/** An admission network with a request, and a certificate that every seat has approved. */
export function writeDossier(folder: string, seats: number): void {
  const read = (name: string): Uint8Array => readFileSync(join(folder, name))
  quorate(['init', '--engine', 'admission', '--nodes', `${seats}`, '.'], folder)
  writeAll(folder, { 'candidate.seed': randomBytes(32) })
  quorate('admission request genesis.bin validators.bin candidate.seed 1 request.bin'.split(' '), folder)
  const { context } = genesisState(decodeGenesis(read('genesis.bin'), read('validators.bin')))
  const request = unwrap(decodeRequest(read('request.bin')))
  const approvals = Array.from({ length: seats }, (_item, seat) =>
    unwrap(signApproval(signingKey(read(`validator-${seat}.seed`)), request, context)),
  )
  writeAll(folder, {
    ...Object.fromEntries(approvals.map((approval, seat) => [`${seat}.approval`, encodeApproval(approval)])),
    'certificate.bin': encodeCertificate(unwrap(assembleCertificate(request, approvals, context))),
  })
}

/** An exported admission chain of at least `length` blocks, whose membership changes at every third. */
export async function writeHandoffs(folder: string, length: number): Promise<void> {
  const { genesis, blocks } = await churningChain(length / 3 + 1)
  const files = encodeGenesis(genesis)
  writeAll(folder, {
    'genesis.bin': files.genesis,
    'validators.bin': files.validators,
    'candidate.seed': randomBytes(32),
    'chain.bin': Buffer.concat([...encodeChainFile(genesis.id, blocks)]),
  })
}

export function writeScenario(folder: string, minutes: number): void {
  const steps = [{ at: '0s', do: 'load', perSecond: 2 }]
  const scenario = { version: 1, engine: 'admission', nodes: 4, duration: `${minutes}m`, steps }
  writeAll(folder, { 'scenario.json': JSON.stringify({ ...scenario, seed: randomInt(2 ** 31) }) })
}
