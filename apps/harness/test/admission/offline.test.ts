import { once } from 'node:events'
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { quorate, scratch } from '../quorate.js'
import { operatorIn } from './operator.js'

const password = 'correct horse battery'
const template = mkdtempSync(join(tmpdir(), 'quorate-'))
afterAll(() => rmSync(template, { recursive: true }))

// A network of weights 6, 1, 1 and 1, with a request for height 1 that every validator has approved.
beforeAll(async () => {
  await quorate(['init', '--engine', 'admission', '--nodes', '4', '--stakes', '6,1,1,1', template])
  const { json } = operatorIn(template)
  await json('keygen candidate.seed')
  await json('request candidate.seed 1 request.bin')
  for (const n of [0, 1, 2, 3])
    await json(`approve request.bin validator-${n}.seed signing-${n}.bin approval-${n}.bin`)
})

function network() {
  const folder = scratch()
  cpSync(template, folder, { recursive: true })
  const before = readdirSync(folder)
  const path = (name) => join(folder, name)
  const damage = (name) =>
    writeFileSync(
      path(name),
      readFileSync(path(name)).map((byte, at, all) => (at === all.length - 9 ? byte ^ 1 : byte)),
    )
  const created = () => readdirSync(folder).filter((name) => !before.includes(name))
  return { ...operatorIn(folder), folder, path, damage, created }
}

test("a quorum's approvals assemble into a certificate that verifies, under the spec's spelling too", async () => {
  const { json, folder } = network()
  const assembled = await json('assemble request.bin certificate.bin approval-3.bin approval-0.bin')
  expect(assembled).toMatchObject({ valid: true, approved: '7', missing: '0', included: false })
  const words = [
    'admission-verify',
    'genesis.bin',
    'validators.bin',
    'request.bin',
    'certificate.bin',
    '--crypto',
    'portable',
  ]
  const verified = await quorate(words, { cwd: folder })
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining('not inclusion or activation') })
})

test('inspect says who has approved and how much power is missing', async () => {
  const { json, run } = network()
  const { seats, missing } = await json('inspect request.bin approval-1.bin approval-3.bin')
  expect([seats.map(({ approved }) => approved), missing]).toEqual([[false, true, false, true], '5'])
  expect((await run('inspect request.bin approval-0.bin')).stdout).toContain(
    '6 of 9 has approved; the quorum is 7, so 1 is missing',
  )
})

test.each([
  ['exactly two thirds', 'approval-0.bin', { code: 'no-quorum', missing: '1' }],
  [
    'three heads of four',
    'approval-1.bin approval-2.bin approval-3.bin',
    { code: 'no-quorum', missing: '4' },
  ],
  ['a duplicate', 'approval-0.bin approval-1.bin approval-0.bin', { code: 'duplicate-voter' }],
])('%s assembles nothing', async (_case, approvals, expected) => {
  const { json, created } = network()
  expect(await json(`assemble request.bin certificate.bin ${approvals}`, 1)).toMatchObject({
    valid: false,
    ...expected,
  })
  expect(created()).toEqual([])
})

test('a corrupt surplus approval is named, and a corrupt or foreign certificate does not verify', async () => {
  const { json, damage } = network()
  await json('assemble request.bin certificate.bin approval-0.bin approval-1.bin')
  await json('keygen other.seed')
  await json('request other.seed 1 other.bin')
  expect(await json('verify other.bin certificate.bin', 1)).toMatchObject({ code: 'other-request' })
  damage('certificate.bin')
  expect(await json('verify request.bin certificate.bin', 1)).toMatchObject({
    valid: false,
    code: 'bad-signature',
  })
  damage('approval-2.bin')
  const { detail } = await json(
    'assemble request.bin more.bin approval-0.bin approval-1.bin approval-2.bin',
    1,
  )
  expect(detail).toMatch(/^approval-2.bin: the signature/)
})

test('a missing or corrupt sidecar fails closed', async () => {
  const { error, damage, path, created } = network()
  damage('request.bin.handoffs')
  expect(await error('approve request.bin validator-0.seed signing-0.bin new.bin')).toMatch(
    /request.bin.handoffs: expected genesis/,
  )
  rmSync(path('request.bin.handoffs'))
  expect(await error('assemble request.bin new.bin approval-0.bin approval-1.bin')).toMatch(
    /cannot read request.bin.handoffs/,
  )
  expect(created()).toEqual([])
})

test('no output replaces a file, and a failed request leaves no sidecar', async () => {
  const { error, path, created } = network()
  const before = readFileSync(path('approval-1.bin'))
  for (const line of [
    'request candidate.seed 1',
    'approve request.bin validator-0.seed signing-0.bin',
    'keygen',
  ]) {
    expect(await error(`${line} approval-1.bin`)).toMatch(/approval-1.bin: file already exists/)
  }
  expect([readFileSync(path('approval-1.bin')), created()]).toEqual([before, []])
})

test("approving needs the key's own existing journal, and a member cannot ask again", async () => {
  const { error, json, created } = network()
  expect(await error('approve request.bin validator-0.seed absent.bin new.bin')).toMatch(/absent.bin/)
  expect(await error('approve request.bin candidate.seed signing-0.bin new.bin')).toMatch(/belongs to signer/)
  expect(await json('request validator-2.seed 1 new.bin', 1)).toMatchObject({ code: 'already-in-roster' })
  expect(created()).toEqual([])
})

test('a vault approves as its raw seed does, with the password on standard input', async () => {
  const { json, error, path } = network()
  const input = { input: `${password}\r\n` }
  await json('vault validator-0.seed consensus.vault', 0, input)
  expect(statSync(path('consensus.vault')).mode & 0o777).toBe(0o600)
  const line = 'approve request.bin consensus.vault signing-0.bin new.bin'
  expect(await error(line, { input: 'not the password\n' })).toMatch(/consensus.vault: the password is wrong/)
  await json(line, 0, input)
  expect(readFileSync(path('new.bin'))).toEqual(readFileSync(path('approval-0.bin')))
})

test('a wallet vault can ask, but cannot approve', async () => {
  const { json, error } = network()
  const input = { input: password }
  const { validator } = await json('keygen new.vault --vault', 0, input)
  await json('vault new.vault wallet.vault --purpose wallet', 0, { input: `${password}\n${password}\n` })
  expect(await json('request wallet.vault 1 new.bin', 0, input)).toMatchObject({ subject: validator })
  expect(await error('approve request.bin wallet.vault signing-0.bin out.bin')).toMatch(
    /expected a consensus vault/,
  )
})

test('swapped or foreign files, and a height with no source, are refused with the cause', async () => {
  const { error, path } = network()
  expect(await error('request candidate.seed 2 new.bin')).toMatch(/height 2 needs the chain's history/)
  expect(await error('request candidate.seed 2 new.bin chain.bin')).toMatch(/cannot read chain.bin/)
  expect(await error('inspect approval-0.bin')).toMatch(
    /approval-0.bin: expected an admission request of 212 bytes/,
  )
  writeFileSync(path('genesis.bin'), 'ALPTCF01')
  expect(await error('inspect request.bin')).toMatch(/genesis.bin: this is an AstroLune genesis/)
})

test.each([
  ['made-up handoffs', { handoffs: ['00'], next: null }, /handoff 1: expected a handoff/],
  ['handoffs without end', { handoffs: Array(4000).fill('00'), next: 1 }, /more than 10000 changes/],
  ['empty pages', { handoffs: [], next: 1 }, /did not answer with handoffs/],
])('a node that serves %s gets no request', async (_case, result, message) => {
  const server = createServer((_request, response) => response.end(JSON.stringify({ result }))).listen(
    0,
    '127.0.0.1',
  )
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const { error, created } = network()
  expect(await error(`request candidate.seed 5 new.bin 127.0.0.1:${server.address().port}`)).toMatch(message)
  expect(created()).toEqual([])
})
