import { QuorateError, type Verdict } from '@quorate/engine-api/basics'
import {
  type CardanoBlock,
  type Certificate,
  decodeCardanoBlock,
  decodeCertificate,
  verifyCertificate,
  verifyCertificateFor,
  verifyCertifyingBlock,
} from '@quorate/leios-committee/rules'
import { printRemark, printResult } from '../../cli/output.js'
import { loadCommittee } from './epoch.js'
import { decoded, readCbor } from './input.js'
import type { CommitteeOptions } from './options.js'
import { labelled, printRefusal, toHex, withShare } from './output.js'

interface Options extends CommitteeOptions {
  readonly rbHash?: Uint8Array
  readonly announcing?: string
  readonly minGap?: number
}

type Subject = Certificate | CardanoBlock

/** Bytes that are no block are unusable input. A block that breaks a rule has been checked and found wrong. */
function readBlock(path: string, bytes: Uint8Array = readCbor(path)): Verdict<CardanoBlock> {
  const block = decodeCardanoBlock(bytes)
  if (!block.ok && block.code === 'malformed-block') decoded(path, 'a Dijkstra block', block)
  return block
}

function readSubject(path: string): Verdict<Subject> {
  const bytes = readCbor(path)
  const certificate = decodeCertificate(bytes)
  // The error names the likelier of the two: a block's KES signature alone is longer, and it opens with no bytes.
  const isCertificate = certificate.ok || bytes.length < 448 || (bytes[1] ?? 0) >> 5 === 2
  if (!isCertificate) return readBlock(path, bytes)
  decoded(path, 'a certificate', certificate)
  return certificate
}

/** The hash that the votes must have signed. A block names its own parent. */
function announcingHash(subject: Subject, parent: CardanoBlock | undefined, options: Options): Uint8Array {
  const isBlock = 'headerHash' in subject
  const hash = parent?.headerHash ?? options.rbHash ?? (isBlock ? subject.previousHash : undefined)
  if (!hash) throw new QuorateError('bad-call', 'a certificate needs --rb-hash or --announcing')
  if (options.minGap !== undefined && !(isBlock && parent)) {
    throw new QuorateError('bad-call', '--min-gap needs both blocks: the certifying one, and --announcing')
  }
  if (isBlock && options.minGap === undefined) {
    const unchecked = parent ? '--min-gap, the gap is' : '--announcing, the announcement and the gap are'
    printRemark(`note: without ${unchecked} not checked`)
  }
  return hash
}

export async function verify(path: string, options: Options): Promise<void> {
  const read = readSubject(path)
  const readParent = options.announcing === undefined ? undefined : readBlock(options.announcing)
  if (!read.ok) return printRefusal(options, read)
  if (readParent?.ok === false) return printRefusal(options, readParent)
  const [subject, parent] = [read.value, readParent?.value]
  const headerHash = announcingHash(subject, parent, options)
  const announcing = parent ? { block: parent, gapSlots: options.minGap ?? 0 } : { headerHash }

  const { bls, committee } = await loadCommittee(options)
  const verdict =
    'headerHash' in subject
      ? verifyCertifyingBlock(bls, committee, subject, announcing)
      : parent
        ? verifyCertificateFor(bls, committee, parent, subject)
        : verifyCertificate(bls, committee, headerHash, subject)
  const { profile, totalStake, quorumStake } = committee
  const fields = { profile, announcingRbHash: toHex(headerHash), totalStake, quorumStake }
  if (!verdict.ok) return printRefusal(options, verdict, fields)
  const { seats, weight } = verdict.value
  const endorserBlock = parent?.announcement ? toHex(parent.announcement.hash) : undefined
  printResult(options, { valid: true, ...fields, endorserBlock, weight, signers: seats }, () => [
    `valid under profile ${profile}`,
    ...labelled({
      'Announcing block': fields.announcingRbHash,
      'Endorser block': endorserBlock,
      Signers: `${seats.length} of ${committee.seats.length} seats`,
      Weight: withShare(weight, totalStake),
      Quorum: quorumStake,
    }),
  ])
}
