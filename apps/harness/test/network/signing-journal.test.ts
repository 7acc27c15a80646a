import { join } from 'node:path'
import { createJournal, openJournal } from '@quorate/engine-api/journal'
import { expect, onTestFinished, test } from 'vitest'
import { SigningJournal } from '../../src/node/signing-journal.js'
import { scratch } from '../quorate.js'

const identity = { network: '0x01', signer: '0x02' }
const vote = new Map([['vote', Uint8Array.of(1)]])
const { signal } = new AbortController()

function lendJournal() {
  const path = join(scratch(), 'signing.bin')
  createJournal(path, identity)
  const journal = new SigningJournal(path, identity)
  onTestFinished(() => journal.release())
  journal.release()
  return { path, journal, borrowed: openJournal(path) }
}

test('a node takes its journal back once the operator has closed it', async () => {
  const { path, journal, borrowed } = lendJournal()
  const retaken = journal.retake(signal)
  await expect(journal.append(vote)).rejects.toThrow(/is closed/)
  borrowed.close()
  await retaken
  await journal.append(vote)
  expect(() => openJournal(path)).toThrow(/in use by another process/)
})

test('a node refuses a journal that signed while it was released', async () => {
  const { journal, borrowed } = lendJournal()
  await borrowed.append(vote)
  borrowed.close()
  await expect(journal.retake(signal)).rejects.toThrow(expect.objectContaining({ code: 'journal-changed' }))
})
