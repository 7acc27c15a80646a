import { closeSync, lstatSync, openSync, readSync } from 'node:fs'
import { readJournalRecords } from '@quorate/engine-api'
import { type Id, invalid, QuorateError, type Verdict } from '@quorate/engine-api/basics'
import { type Journal, openJournal } from '@quorate/engine-api/journal'
import { type Approval, signApproval } from '../authorization/approval.js'
import type { Request } from '../authorization/request.js'
import { astroluneFault } from '../chain/astrolune.js'
import type { Context } from '../committee.js'
import { type CryptoOptions, signingKey } from '../crypto/ed25519.js'
import { validatorId } from '../crypto/hash.js'
import type { Fault } from '../crypto/signatures.js'
import { type Memory, recall } from '../replica/memory.js'

/** A validator's key, usable only together with its locked signing journal. It never shows the key. */
export interface ProtectedSigner {
  readonly validator: Id
  /** Approves a request that holds in `context` and agrees with the journal, which stays as it is. */
  approve(request: Request, context: Context): Verdict<Approval>
  /** Frees the journal for its node. */
  close(): void
}

function journalFault({ height, sent, lock }: Memory, context: Context): Fault {
  if (height > context.height) {
    return invalid(
      'stale-height',
      `this key has already signed at height ${height}, beyond ${context.height}`,
    )
  }
  const roots = [...sent, ...(lock ? [lock.votes] : [])].map(({ committeeRoot }) => committeeRoot)
  if (height < context.height || roots.every((root) => root === context.committeeRoot)) return undefined
  return invalid('committee-conflict', `this key has signed for another committee at height ${height}`)
}

function firstBytes(path: string): Uint8Array {
  const bytes = new Uint8Array(8)
  const descriptor = openSync(path, 'r')
  try {
    readSync(descriptor, bytes)
    return bytes
  } finally {
    closeSync(descriptor)
  }
}

/** Departure: the journal is the one that a Quorate node writes, not AstroLune's. */
function openOwnJournal(path: string, signer: Id): Journal {
  try {
    return openJournal(path, { signer })
  } catch (error) {
    const foreign = (error as QuorateError).code === 'not-a-journal' && lstatSync(path).isFile()
    const named = foreign && astroluneFault('journal', firstBytes(path))
    throw named ? new QuorateError(named.code, `${path}: ${named.detail}`) : error
  }
}

/**
 * Locks the existing journal of the seed's key, which its node must have released. Throws if the journal is
 * missing, locked, damaged or another key's. It never creates, repairs or replaces one.
 */
export function openProtectedSigner(
  seed: Uint8Array,
  journalPath: string,
  options?: CryptoOptions,
): ProtectedSigner {
  const key = signingKey(seed, options)
  const validator = validatorId(key.publicKey)
  const journal = openOwnJournal(journalPath, validator)
  let open = true
  return {
    validator,
    approve(request, context) {
      if (!open) throw new QuorateError('signer-closed', 'the signer no longer holds its journal')
      // A genesis id commits to its chain id, which the request check compares with the context's.
      const { network } = journal.identity
      if (network !== context.genesis) {
        return invalid(
          'journal-other-network',
          `the journal is of genesis ${network}, not ${context.genesis}`,
        )
      }
      const { saved, sent } = readJournalRecords(journal.records)
      const memory = recall(
        saved,
        sent.map(({ bytes }) => bytes),
      )
      return journalFault(memory, context) ?? signApproval(key, request, context, options)
    },
    close() {
      if (open) journal.close()
      open = false
    },
  }
}
