import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { RLP } from '@ethereumjs/rlp'
import { headerToJson } from '@quorate/clique'
import { toId } from '@quorate/engine-api/basics'
import { describe, expect, test } from 'vitest'
import { readJson } from '../../src/clique/json-reader.js'
import { readRlp } from '../../src/clique/rlp-reader.js'
import { runAudit } from '../../src/clique/run-audit.js'
import { scratch } from '../quorate.js'
import { genesis, grow, key, rlp, rules, withItems } from './inputs.js'

const chain = grow(genesis('ABC'), 'B C A '.repeat(4))
const side = grow(chain[3], 'C').slice(1)
const whole = rlp(chain)
const json = chain.map(({ header }) => headerToJson(header))
const lines = (values, end = '\n') => values.map((value) => JSON.stringify(value) + end).join('')
const block = ({ header }, body = []) => RLP.encode([RLP.decode(header.bytes), body, []])
const offsetOf = (number) => rlp(chain.slice(0, number)).length

async function audit(files, plan = {}) {
  const folder = scratch()
  const paths = files.map((_content, index) => join(folder, `file${index}`))
  for (const [index, path] of paths.entries()) writeFileSync(path, files[index])
  return (await runAudit(paths, { rules: { period: 5 }, bodies: false, threads: 1, ...plan })).finish().report
}

test.each([
  ['bare headers', [whole]],
  ['a geth export', [rlp(chain.map((snapshot) => block(snapshot)))]],
  ['gzip', [gzipSync(whole)]],
  [
    'gzip members that overlap',
    [Buffer.concat([gzipSync(rlp(chain.slice(0, 8))), gzipSync(rlp(chain.slice(5)))])],
  ],
  [
    'files in any order and of any format',
    [lines(json.slice(7)), rlp(side), gzipSync(rlp(chain.slice(0, 7)))],
  ],
  ['a side branch before the winner', [rlp([...chain.slice(0, 4), ...side, ...chain.slice(4)])]],
  ['a JSON list', [JSON.stringify(json, null, 2)]],
  ['JSON Lines from Windows', [`\ufeff${lines(json, '\r\n\r\n')}`]],
  [
    'JSON-RPC replies, in batches',
    [lines([json.slice(0, 5), json.slice(5)].map((batch) => batch.map((result, id) => ({ id, result }))))],
  ],
  [
    'JSON with brackets and quotes in its text',
    [gzipSync(lines(json.map((header) => ({ ...header, note: '}]\\"{é' }))))],
  ],
  ['a batch reply in another order', [JSON.stringify(json.map((result, id) => ({ id, result })).reverse())]],
  ['headers in hex', [chain.map(({ header }) => toId(header.bytes).toUpperCase()).join('\n')]],
])('%s give the same head', async (_name, files) => {
  expect(await audit(files)).toMatchObject({
    valid: true,
    headHash: chain.at(-1).header.hash,
    totalDifficulty: 25n,
  })
})

test.each([
  ['RLP', readRlp, whole],
  ['JSON', readJson, Buffer.from(JSON.stringify(json))],
])('%s is read the same wherever its chunks end', async (_name, read, bytes) => {
  for (const size of [1, 7, 601, 5000]) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_chunk, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    )
    const items = []
    for await (const batch of read(chunks, String)) items.push(...batch)
    expect(rlp(items.map((item) => item.bytes)).equals(whole)).toBe(true)
  }
})

describe('damaged input is reported with its offset and the last good block', () => {
  const member = gzipSync(rlp(chain.slice(0, 6)))
  const stored = gzipSync(whole, { level: 0 })
  const flipped = stored.with(15 + offsetOf(6) + 100, 1)

  test.each([
    [
      `offset ${offsetOf(6)}: the file is cut short, 100 bytes into a block`,
      whole.subarray(0, offsetOf(6) + 100),
    ],
    [
      `offset ${offsetOf(6)}: the file is cut short, 2 bytes into a block`,
      whole.subarray(0, offsetOf(6) + 2),
    ],
    [`offset ${offsetOf(6)}: expected an RLP block or header`, whole.with(offsetOf(6), 0)],
    [
      `offset ${offsetOf(6)}: a block claims 1099511627783 bytes`,
      rlp([...chain.slice(0, 6), Uint8Array.of(0xfd, 1, 0, 0, 0, 0, 0), whole]),
    ],
    [
      `offset ${offsetOf(6)}: mixHash: expected 32 bytes`,
      rlp(chain.with(6, withItems(chain[6].header.bytes, { 13: 1 }))),
    ],
    [`offset ${15 + offsetOf(6) + 9}: the gzip data is cut short`, stored.subarray(0, 15 + offsetOf(6) + 9)],
    [`offset ${member.length - 3}: the gzip data is cut short`, member.subarray(0, -3)],
    [`offset ${member.length}: the gzip data is corrupt`, Buffer.concat([member, Buffer.alloc(9), member])],
    ['line 7: the file is cut short', lines(json.slice(0, 7)).slice(0, -20)],
    ['line 1: the file is cut short', JSON.stringify(json.slice(0, 6)).slice(0, -1)],
    ['line 7: expected a block in valid JSON', `${lines(json.slice(0, 6))}{number: 6}`],
    ['line 7: the node had no such block', lines([...json.slice(0, 6), { id: 1, result: null }])],
    ['line 7: the block has no number', lines([...json.slice(0, 6), { ...json[6], number: null }])],
    ['line 7: nested more than 64 levels', lines(json.slice(0, 6)) + '['.repeat(1e5)],
  ])('%s', async (cause, file) => {
    const error = await audit([file]).catch((failure) => failure)
    expect(error.message).toContain(cause)
    expect(error.message).toContain(`The last good block is 5 (${chain[5].header.hash})`)
  })

  test('even in a gzip file so small that it unzips at once', async () => {
    const small = gzipSync(whole)
    await expect(audit([small.with(-6, small.at(-6) ^ 1)])).rejects.toThrow(
      /offset [1-9]\d+: the gzip data is corrupt .* The last good block is (9|1\d) /,
    )
  })

  test("a bad gzip checksum is the file's fault, not the chain's", async () => {
    const padding = rlp(Array.from({ length: 40 }, () => whole))
    const long = gzipSync(Buffer.concat([whole, padding]), { level: 0 }).with(15 + offsetOf(6) + 100, 1)
    for (const file of [flipped, long])
      await expect(audit([file])).rejects.toMatchObject({ code: 'corrupt-gzip' })
  })
})

test.each([
  ['it holds no block', ''],
  ['save text as UTF-8', Buffer.from(`\ufeff${lines(json)}`, 'utf16le')],
  ['--genesis can stand in for block 0', rlp(chain.slice(1))],
  ['give it with --genesis', JSON.stringify({ config: {}, alloc: {} })],
])('input with no usable start is refused with "%s"', async (message, file) => {
  await expect(audit([file])).rejects.toThrow(message)
})

test('a wrong epoch does not make a plain block a checkpoint with no signers', async () => {
  await expect(audit([rlp([chain[4]])], { rules: { period: 5, epoch: 4 } })).rejects.toMatchObject({
    code: 'not-a-checkpoint',
    message: expect.stringContaining('epoch is not 4'),
  })
})

test('transactions are checked against the header only when asked for, and ommers always', async () => {
  const exported = rlp([block(chain[0]), block(chain[1], [Uint8Array.of(1)])])
  expect((await audit([exported])).valid).toBe(true)
  expect((await audit([exported], { bodies: true })).error).toMatchObject({
    number: 1,
    code: 'transactions-root-mismatch',
  })
  const [header] = RLP.decode(block(chain[1]))
  expect((await audit([rlp([chain[0], RLP.encode([header, [], [header]])])])).error.code).toBe(
    'ommers-not-allowed',
  )
  const bare = rules.seal(chain[0], key.B, { transactionsRoot: new Uint8Array(32) })
  await expect(audit([rlp([chain[0], bare])], { bodies: true })).rejects.toMatchObject({
    code: 'missing-body',
  })
})
