// Reports as people read them.
import type { AuditReport, BadHeader, Diagnosis, HeadDiagnosis, Notice } from '@quorate/clique/audit'
import { formatTable } from '../../cli/output.js'

type Row = readonly (string | number | bigint)[]

function table(heading: string, titles: Row, rows: readonly Row[]): string[] {
  return rows.length === 0 ? [] : ['', heading, ...formatTable([titles, ...rows]).map((line) => `  ${line}`)]
}

function share(part: number, whole: number): string {
  return `${part} of ${whole}${whole > 0 ? ` (${Math.round((100 * part) / whole)}%)` : ''}`
}

export function noticeLines(notices: readonly Notice[]): string[] {
  return notices.map(({ code, message }) => `Note (${code}): ${message}`)
}

export function badHeaderLines({ number, hash, code, detail, explanation, origin }: BadHeader): string[] {
  return [
    `Invalid: block ${number} (${code})`,
    ...[detail, ...explanation, `Hash ${hash}, from ${origin}`].map((line) => `  ${line}`),
  ]
}

export function auditLines(report: AuditReport): string[] {
  const { error, startNumber, headNumber, openVotes, sideBlocks, repeatedBlocks } = report
  const current = new Set(report.signers)
  return [
    ...(error ? [...badHeaderLines(error), ''] : []),
    `${error ? 'Valid before it' : 'Valid'}: blocks ${startNumber} to ${headNumber}`,
    `Head              ${report.headHash}`,
    `Total difficulty  ${report.totalDifficulty}`,
    `Out of turn       ${share(report.outOfTurn, headNumber - startNumber)}`,
    ...(sideBlocks + repeatedBlocks > 0
      ? [`Also read         ${sideBlocks} on side branches, ${repeatedBlocks} repeated`]
      : []),
    ...table(
      'Signers',
      ['Address', 'Now', 'Blocks', 'In turn', 'Missed turns', 'Last block'],
      report.activity.map((signer) => [
        signer.address,
        current.has(signer.address) ? 'signer' : 'dropped',
        signer.blocks,
        signer.inTurn,
        signer.missedTurns,
        signer.lastBlock ?? '-',
      ]),
    ),
    ...table(
      `Signer history, from ${report.startSigners.length} at block ${startNumber}`,
      ['Block', 'Change', 'Address', 'Votes', 'Signers after'],
      report.signerHistory.map(({ number, added, address, votes, signerCount }) => [
        number,
        added ? 'added' : 'dropped',
        address,
        votes.length,
        signerCount,
      ]),
    ),
    ...table(
      'Open votes (clique_discard stops new ones, but these stay until they pass or lapse)',
      ['Proposal', 'Address', 'Votes', 'More needed', 'Lapses at block', 'Cast by'],
      openVotes.map(({ authorize, address, votes, needed, lapsesAt }) => [
        authorize ? 'add' : 'drop',
        address,
        votes.length,
        needed,
        lapsesAt,
        votes.map(({ signer }) => signer).join(' '),
      ]),
    ),
    ...(report.notices.length > 0 ? ['', ...noticeLines(report.notices)] : []),
  ]
}

function headLines(head: HeadDiagnosis): string[] {
  const { firstBlock, mustWait } = head
  return [
    '',
    `${head.name}: block ${head.number}, total difficulty ${head.totalDifficulty}`,
    `  Head           ${head.hash}`,
    ...(firstBlock
      ? [
          `  After the fork block ${firstBlock.number}, ${firstBlock.hash}, sealed by ${firstBlock.sealer}`,
          `  Out of turn    ${share(head.outOfTurnSinceFork, head.blocksSinceFork)} since the fork`,
        ]
      : []),
    `  May seal next  ${head.maySeal.map((signer) => (signer === head.inTurn ? `${signer} (in turn)` : signer)).join(', ') || 'nobody'}`,
    `  Must wait      ${mustWait.map(({ address, until }) => `${address} (until block ${until})`).join(', ') || 'nobody'}`,
  ]
}

export function diagnosisLines({ summary, forkPoint, heads, lastBlocks, notices }: Diagnosis): string[] {
  return [
    ...summary,
    '',
    `Last shared block: ${forkPoint.number}, ${forkPoint.hash}`,
    ...heads.flatMap(headLines),
    ...table(
      'Signers',
      ['Address', 'Last block'],
      Object.entries(lastBlocks).map(([address, block]) => [address, block ?? '-']),
    ),
    ...(notices.length > 0 ? ['', ...noticeLines(notices)] : []),
  ]
}
