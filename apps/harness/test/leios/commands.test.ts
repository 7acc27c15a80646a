import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  encodeCertificate,
  encodeKeyFile,
  encodePoolRegistration,
  encodeVote,
  fraction,
  loadBls,
} from '@quorate/leios-committee/rules'
import { describe, expect, test } from 'vitest'
import { buildBlock } from '../../../../packages/leios-committee/test/blocks.js'
import { hash, network, poolId } from '../../../../packages/leios-committee/test/fixtures.js'
import { quorate, scratch } from '../quorate.js'

const toHex = (bytes) => Buffer.from(bytes).toString('hex')
const { pools, voteOf, certificateOf } = network(await loadBls(), [40, 35, 20, 5])
const seating = '--stake stake.csv --size 3 --epoch 8'
const rbHash = `--rb-hash ${toHex(hash)}`

function stakeFile(pools) {
  const rows = pools.map(({ poolId, stake, key }) => [
    poolId,
    stake,
    ...(key ? [toHex(key.publicKey), toHex(key.proof), 0] : ['', '', '']),
  ])
  return ['pool_id,stake,bls_key,bls_proof,registered_epoch', ...rows].join('\n')
}

/** A folder with these files and a stake file, and a way to run `quorate leios` in it. */
function workspace(files = {}) {
  const cwd = scratch()
  const write = (name, content) => writeFileSync(join(cwd, name), content)
  for (const [name, content] of Object.entries({ 'stake.csv': stakeFile(pools), ...files }))
    write(name, content)
  const run = (line) => quorate(['leios', ...line.split(' ')], { cwd })
  const json = async (line) => {
    const result = await run(`${line} --json`)
    return { exit: result.code, ...result.json() }
  }
  const bytesIn = (name) =>
    Buffer.from(JSON.parse(readFileSync(join(cwd, name), 'utf8')).cborHex.slice(4), 'hex')
  return { cwd, write, run, json, bytesIn }
}

describe('keys', () => {
  test('keygen keeps the secret private, and writes all of its files or none', async () => {
    const { cwd, run, json, bytesIn } = workspace({ 'b.pop': 'mine' })
    const made = await run('keygen a')
    expect(made.stdout + made.stderr).not.toContain(toHex(bytesIn('a.skey')))
    expect(statSync(join(cwd, 'a.skey')).mode & 0o777).toBe(0o600)
    expect(await json('check-key a.pop a.skey a.vkey')).toMatchObject({
      exit: 0,
      valid: true,
      proofChecked: true,
    })
    expect(await run('keygen b')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('b.pop: file already exists'),
    })
    expect(readdirSync(cwd).sort()).toEqual(['a.pop', 'a.skey', 'a.vkey', 'b.pop', 'stake.csv'])
  })

  test('check-key says what is wrong with a key', async () => {
    const { run, json } = workspace({
      'b.vkey': encodeKeyFile({ kind: 'verification-key', bytes: pools[0].key.publicKey }),
    })
    await run('keygen a --profile blueprint --legacy-type')
    expect(await json('check-key a.vkey a.pop')).toMatchObject({
      exit: 1,
      code: 'other-profile',
      otherProfile: 'blueprint',
    })
    expect(await json('check-key b.vkey a.pop')).toMatchObject({ exit: 1, code: 'bad-proof' })
    expect(await json('check-key b.vkey a.skey')).toMatchObject({ exit: 1, code: 'key-mismatch' })
    expect((await run('check-key a.vkey')).code).toBe(2)
  })

  test('check-key reads a pool registration', async () => {
    const operator = new Uint8Array(28)
    const params = {
      operator,
      vrfKeyHash: hash,
      pledge: 0n,
      cost: 0n,
      margin: fraction(0n),
      rewardAccount: new Uint8Array(29),
    }
    const cbor = (blsKey) =>
      encodePoolRegistration({ ...params, blsKey, owners: [], relays: [], metadata: null })
    const { json } = workspace({
      keyed: JSON.stringify({ cborHex: toHex(cbor(pools[0].key)) }),
      bare: cbor(null),
    })
    expect(await json('check-key --registration keyed')).toMatchObject({ exit: 0, poolId: poolId(0) })
    expect(await json('check-key --registration bare')).toMatchObject({ exit: 1, code: 'no-key' })
  })
})

describe('committees', () => {
  test('committee lists the seats, and fails when they cannot reach the quorum', async () => {
    const { json, run } = workspace({
      'stake.csv': stakeFile(pools.with(2, { ...pools[2], key: undefined })),
    })
    expect(await json(`committee ${seating}`)).toMatchObject({
      exit: 0,
      totalStake: '100',
      seatedStake: '95',
      smallestSize: 2,
      seats: [
        { poolId: poolId(0), stake: '40', keyed: true },
        { keyed: true },
        { keyed: false, keyless: 'none' },
      ],
    })
    const small = await run('committee --stake stake.csv --size 1 --seats')
    expect(small.code).toBe(1)
    expect(small.stdout).toMatch(/error \(size-below-quorum\).*40\.00%.*2 seats would reach it/)
  })

  test("seat gives the distance from the cut-off and the key's last epoch, by the genesis", async () => {
    const genesis = { slotsPerKESPeriod: 129_600, maxKESEvolutions: 62, epochLength: 21_600 }
    const { json, run } = workspace({ 'genesis.json': JSON.stringify(genesis) })
    expect(await json(`seat --pool ${poolId(2)} ${seating} --genesis genesis.json`)).toMatchObject({
      ...{ exit: 0, seat: 2, weight: '20', share: '1/5', stakeToSpare: '15' },
      ...{ keyed: true, lastEpoch: 373, renewByEpoch: 372 },
    })
    const { stdout } = await run(`seat --pool ${poolId(3)} ${seating} --max-key-age 8`)
    expect(stdout).toMatch(/it needs 16 more\n.*expired after epoch 7/)
    const late = await run(`seat --pool ${poolId(0)} ${seating} --max-key-age 9`)
    expect(late.stdout).toMatch(/overdue: a key registered now counts from epoch 10/)
  })
})

describe('votes and certificates', () => {
  test('a new key votes, and the certificate leaves out a forgery and verifies', async () => {
    const forged = encodeVote({ ...voteOf(1), seat: 2 })
    const { write, run, json, bytesIn } = workspace({
      others: [forged, encodeVote(voteOf(1))].map(toHex).join('\r\n'),
    })
    await run('keygen')
    const vote = `vote --signing-key bls.skey ${rbHash} ${seating}`
    expect(await json(vote)).toMatchObject({ exit: 1, code: 'unregistered-key' })
    write(
      'stake.csv',
      stakeFile(
        pools.with(0, { ...pools[0], key: { publicKey: bytesIn('bls.vkey'), proof: bytesIn('bls.pop') } }),
      ),
    )
    expect(await json(`${vote} --epoch 21`)).toMatchObject({ exit: 1, code: 'keyless-seat', seat: 0 })
    const { cbor } = await json(`${vote} --out own`)
    expect((await run(`vote --signing-key bls.skey ${rbHash} --seat 0`)).stdout).toBe(`${cbor}\n`)

    expect(await json(`certify others ${seating}`)).toMatchObject({
      exit: 1,
      code: 'below-quorum',
      weight: '35',
    })
    expect(await json(`certify others own ${seating} --out cert`)).toMatchObject({
      exit: 0,
      weight: '75',
      refused: [{ seat: 2, code: 'bad-signature' }],
    })
    expect(await json(`verify cert ${seating} ${rbHash} --crypto portable`)).toMatchObject({
      exit: 0,
      valid: true,
      signers: [0, 1],
    })
    expect(await json(`verify cert ${seating} ${rbHash} --quorum 76%`)).toMatchObject({
      exit: 1,
      valid: false,
      code: 'below-quorum',
    })
  })

  test('verify takes announcing and certifying blocks', async () => {
    const parent = buildBlock({})
    const child = { slot: 114, parent: parent.hash, certificate: certificateOf([0, 1], parent.hash) }
    const { json } = workspace({
      parent: `\ufeff0x${toHex(parent.bytes).toUpperCase().replace(/.{60}/g, '$&\r\n')}`,
      child: buildBlock(child).bytes,
      both: buildBlock({ ...child, transactions: [[]] }).bytes,
    })
    expect(await json(`verify child --announcing parent --min-gap 14 ${seating}`)).toMatchObject({
      exit: 0,
      valid: true,
    })
    expect(await json(`verify child --announcing parent --min-gap 15 ${seating}`)).toMatchObject({
      exit: 1,
      code: 'certificate-too-early',
    })
    expect(await json(`verify child ${rbHash} ${seating}`)).toMatchObject({ exit: 1, code: 'not-parent' })
    expect(await json(`verify both ${seating}`)).toMatchObject({
      exit: 1,
      code: 'certificate-with-transactions',
    })
  })

  test('a bare certificate is refused if its announcing block announces nothing', async () => {
    const parent = buildBlock({ announces: false })
    const { json } = workspace({
      parent: parent.bytes,
      cert: encodeCertificate(certificateOf([0, 1], parent.hash)),
    })
    expect(await json(`verify cert --announcing parent ${seating}`)).toMatchObject({
      exit: 1,
      code: 'nothing-announced',
    })
  })

  test.each([
    ['empty chunks', Buffer.alloc(4e6, 0x40).fill(0x82, 0, 1).fill(0x5f, 1, 2)],
    ['empty lines', `8${'\n'.repeat(4e6)}2`],
  ])('a file of millions of %s is refused in little memory', async (_name, cert) => {
    const { cwd } = workspace({ cert })
    const env = { NODE_OPTIONS: '--max-old-space-size=96' }
    expect(await quorate(`leios verify cert ${seating} ${rbHash}`.split(' '), { cwd, env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cert is not a certificate'),
    })
  })

  test.each([
    [`verify cert ${seating}`, 'needs --rb-hash'],
    [`verify cert ${seating} --rb-hash 12`, '64 hex digits'],
    [`verify cert ${seating} ${rbHash} --quorum 75`, 'a share from 0 to 1'],
    [
      `verify cut ${seating} ${rbHash}`,
      'cut is not a certificate: expected more input for the item at byte 3',
    ],
    [`verify stake.csv ${seating} ${rbHash}`, 'stake.csv is not CBOR'],
    [`vote --signing-key cert ${rbHash} --seat 0`, 'cert'],
  ])('unusable input is named: %s', async (line, message) => {
    const cert = encodeCertificate(certificateOf([0, 1]))
    const result = await workspace({ cert, cut: cert.subarray(0, 20) }).run(line)
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) })
  })
})
