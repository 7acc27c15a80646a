import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { inspect } from 'node:util'
import { unwrap } from '@quorate/engine-api'
import { createJournal, openJournal } from '@quorate/engine-api/journal'
import { expect, onTestFinished, test } from 'vitest'
import { decodeRequest, encodeRequest, requestAdmission, verifyApproval } from '../src/index.js'
import { openProtectedSigner } from '../src/keys/signer.node.js'
import { candidate, codeOf, contextOf, flipBit, hex, idOf, keys, voteBy, withCode } from './kit.js'

const context = contextOf([1, 1, 1, 1], { standby: 1 })
const request = unwrap(requestAdmission(candidate, context))

/** The journal of key `n`, which last prevoted in `signedIn`. */
async function journalOf({ n = 0, network = context.genesis, signedIn = undefined } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'signing.bin')
  createJournal(path, { network, signer: keys[n].id })
  if (signedIn) {
    const journal = openJournal(path)
    await journal.append(
      new Map([[`duty/${signedIn.height}.0.1/consensus`, voteBy(n, signedIn, 'prevote', 0).bytes]]),
    )
    journal.close()
  }
  return path
}

function approve(path, { n = 0, subject = request } = {}) {
  const signer = openProtectedSigner(keys[n].seed, path)
  try {
    return signer.approve(subject, context)
  } finally {
    signer.close()
  }
}

test("approving, even several candidates, leaves the journal's bytes unchanged", async () => {
  const path = await journalOf({ signedIn: context })
  const before = readFileSync(path)
  for (const subject of [request, unwrap(requestAdmission(keys[41], context))]) {
    expect(codeOf(verifyApproval(unwrap(approve(path, { subject })), subject, context))).toBe('ok')
  }
  expect(readFileSync(path)).toEqual(before)
})

test.each([
  ['below the height', contextOf([9, 1], { height: 4n }), 'ok'],
  ['at the height, for the same committee', context, 'ok'],
  ['at the height, for another committee', contextOf([9, 1]), 'committee-conflict'],
  ['above the height', contextOf([1, 1, 1, 1], { height: 6n }), 'stale-height'],
])('a watermark %s is heeded', async (_where, signedIn, code) => {
  expect(codeOf(approve(await journalOf({ signedIn })))).toBe(code)
})

test('a journal is recovered after a torn write with its watermark, and is not repaired', async () => {
  const path = await journalOf({ signedIn: contextOf([1], { height: 6n }) })
  appendFileSync(path, Uint8Array.of(0, 0, 1))
  const before = readFileSync(path)
  expect(codeOf(approve(path))).toBe('stale-height')
  expect(readFileSync(path)).toEqual(before)
})

test("another network's or another key's journal cannot stand in", async () => {
  expect(codeOf(approve(await journalOf({ network: idOf(9) })))).toBe('journal-other-network')
  const path = await journalOf({ n: 1 })
  expect(() => approve(path)).toThrow(withCode('journal-other-signer'))
})

test('a request without consent, or a key without a seat, gets no approval', async () => {
  const subject = unwrap(decodeRequest(flipBit(encodeRequest(request), 1600)))
  expect(codeOf(approve(await journalOf(), { subject }))).toBe('bad-consent')
  expect(codeOf(approve(await journalOf({ n: 4 }), { n: 4 }))).toBe('unknown-voter')
})

test("a missing journal is not created, and AstroLune's is refused by name", async () => {
  const path = `${await journalOf()}.other`
  expect(() => approve(path)).toThrow(withCode('journal-missing'))
  expect(existsSync(path)).toBe(false)
  writeFileSync(path, 'ALSJ'.padEnd(108, '\x02'))
  expect(() => approve(path)).toThrow(withCode('astrolune-file'))
})

test('the signer and the node exclude each other, and a closed signer signs nothing', async () => {
  const path = await journalOf()
  const node = openJournal(path)
  expect(() => approve(path)).toThrow(withCode('journal-locked'))
  node.close()
  const signer = openProtectedSigner(keys[0].seed, path)
  expect(() => openJournal(path)).toThrow(withCode('journal-locked'))
  signer.close()
  expect(() => signer.approve(request, context)).toThrow(withCode('signer-closed'))
})

test('the signer has no way to show its key', async () => {
  const signer = openProtectedSigner(keys[0].seed, await journalOf())
  signer.close()
  expect(Reflect.ownKeys(signer)).toEqual(['validator', 'approve', 'close'])
  expect(inspect(signer, { showHidden: true, depth: 9 })).not.toContain(hex(keys[0].seed))
})
