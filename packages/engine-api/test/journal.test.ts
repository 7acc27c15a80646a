import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createJournal, openJournal } from '../src/journal/index.js'

const identity = { network: '0x01', signer: '0x02' }
const changes = (records) =>
  new Map(Object.entries(records).map(([key, value]) => [key, value && Uint8Array.from(value)]))
const refusal = (code) => expect.objectContaining({ code })

function freshJournal() {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'signing.bin')
  createJournal(path, identity)
  return path
}

async function append(path, records) {
  const journal = openJournal(path)
  await journal.append(changes(records))
  journal.close()
  return readFileSync(path)
}

function recordsOf(path) {
  const journal = openJournal(path, identity)
  journal.close()
  return journal.records
}

test('records, empty values and deletions survive reopening', async () => {
  const path = freshJournal()
  await append(path, { a: [1], b: [2], é: [] })
  await append(path, { a: null, b: [3] })
  expect(recordsOf(path)).toEqual(changes({ b: [3], é: [] }))
})

test('a journal is private, is never replaced and is never created by opening', () => {
  const path = freshJournal()
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect(() => createJournal(path, identity)).toThrow(refusal('journal-exists'))
  expect(() => openJournal(`${path}.absent`)).toThrow(refusal('journal-missing'))
  expect(readdirSync(dirname(path))).toEqual(['signing.bin'])
})

test('a link, another file, another version and another identity are refused', () => {
  const path = freshJournal()
  symlinkSync(path, `${path}.link`)
  expect(() => openJournal(`${path}.link`)).toThrow(refusal('not-a-journal'))
  expect(() => openJournal(path, { network: '0x03' })).toThrow(refusal('journal-other-network'))
  expect(() => openJournal(path, { signer: '0x03' })).toThrow(refusal('journal-other-signer'))
  writeFileSync(path, readFileSync(path).fill(2, 4, 5))
  expect(() => openJournal(path)).toThrow(refusal('journal-version'))
  writeFileSync(path, '')
  expect(() => openJournal(path)).toThrow(refusal('not-a-journal'))
})

test('the lock excludes a second opener, through compactions, until it is closed', async () => {
  const path = freshJournal()
  const journal = openJournal(path)
  for (let round = 0; round < 40; round++) {
    await journal.append(new Map([['vote', new Uint8Array(100_000).fill(round)]]))
    expect(() => openJournal(path)).toThrow(refusal('journal-locked'))
  }
  journal.close()
  expect(statSync(path).size).toBeLessThan(2_000_000)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect(recordsOf(path).get('vote')[0]).toBe(39)
  await expect(journal.append(changes({}))).rejects.toThrow(refusal('journal-unavailable'))
})

test('a last write torn at any byte is left out whole, and opening changes no byte', async () => {
  const path = freshJournal()
  const before = await append(path, { a: [1] })
  const after = await append(path, { a: [2], b: [2] })
  for (let length = before.length; length < after.length; length++) {
    writeFileSync(path, after.subarray(0, length))
    expect(recordsOf(path)).toEqual(changes({ a: [1] }))
    expect(readFileSync(path)).toEqual(after.subarray(0, length))
  }
})

test.each([0, 0xa7])('writing resumes after a tail of %i bytes', async (fill) => {
  const path = freshJournal()
  await append(path, { a: [1] })
  appendFileSync(path, Buffer.alloc(100, fill))
  await append(path, { b: [2] })
  expect(recordsOf(path)).toEqual(changes({ a: [1], b: [2] }))
})

test('no flipped bit loses or alters a completed write: the journal is refused or reads the same', async () => {
  const path = freshJournal()
  await append(path, { a: [1] })
  const whole = await append(path, { a: [2] })
  const outcomes = new Set()
  for (let bit = 0; bit < whole.length * 8; bit++) {
    writeFileSync(
      path,
      whole.map((byte, index) => (index === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte)),
    )
    try {
      outcomes.add(JSON.stringify([...recordsOf(path)]))
    } catch (error) {
      outcomes.add(error.code)
    }
  }
  expect(outcomes).toEqual(
    new Set(['not-a-journal', 'journal-version', 'journal-corrupt', '[["a",{"0":2}]]']),
  )
})
