import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { clique, loadRules } from '@quorate/clique'
import { verifyChain } from '@quorate/engine-api'
import { assert, type Crypto, present, toId, unwrap } from '@quorate/engine-api/basics'
import { quorate, scratch } from '../../command.js'
import { costRatio, interleave, type Row, type Suite, speedUp, type Trial } from '../../measure.js'
import { longChain, period } from './chains.js'
import { bareLoop, ethereumjsImport } from './peers.js'
import { widthRows } from './width.js'

const bareName = 'native recover, noble keccak, no rules'
const peerName = '@ethereumjs/blockchain'
/** The peer fails at the first change of signers, so it is timed on the blocks before. */
const peerHeaders = 200

function library(headers: readonly Uint8Array[], crypto: Crypto): Trial {
  return async () => {
    const rules = await loadRules({ period, crypto })
    return () => {
      let snapshot = unwrap(rules.start(present(headers[0])))
      for (let index = 1; index < headers.length; index++)
        snapshot = unwrap(rules.verify(snapshot, present(headers[index]), Date.now()))
    }
  }
}

async function* longRows(name: string, headers: readonly Uint8Array[], folder: string): AsyncIterable<Row> {
  const file = join(folder, 'chain.rlp.gz')
  writeFileSync(file, gzipSync(Buffer.concat(headers)))
  const sealed = headers.slice(1)
  const short = headers.slice(0, 1 + 10 * peerHeaders)
  const best = await interleave(
    {
      bare: () => () => bareLoop(sealed),
      fast: library(headers, 'fast'),
      audit: () => () => quorate(['clique', 'audit', file, '--period', `${period}`, '--threads', '2']),
      portable: library(short, 'portable'),
      peer: () => ethereumjsImport(headers.slice(0, 1 + peerHeaders)),
    },
    2,
  )
  const perHeader = (ms: number, count: number): number => (1000 * ms) / count
  const peer = { baseline: perHeader(best.peer, peerHeaders), against: peerName, unit: 'µs' }
  const bare = { baseline: best.bare, against: bareName }
  yield speedUp({ name: `clique: library, one thread, ${name}`, ours: best.fast, ...bare }, 0.9)
  yield speedUp(
    { name: 'clique: library, one thread, a header', ours: perHeader(best.fast, sealed.length), ...peer },
    100,
  )
  yield speedUp({ name: `clique: audit, whole process, 2 threads, ${name}`, ours: best.audit, ...bare }, 1.25)
  yield speedUp(
    {
      name: 'clique: portable back end, a header',
      ours: perHeader(best.portable, short.length - 1),
      ...peer,
    },
    6,
  )
}

async function interfaceRow(headers: readonly Uint8Array[]): Promise<Row> {
  const settings = { period, checkpoint: toId(present(headers[0])) }
  const blocks = headers.slice(1)
  const { direct, through } = await interleave({
    direct: library(headers, 'fast'),
    through: async () => {
      const engine = await clique.create(settings, { headersOnly: true })
      return async () => assert((await verifyChain(engine, blocks)).valid, 'the chain is valid')
    },
  })
  return costRatio(
    {
      name: 'clique: verifyChain through the interface',
      ours: through,
      baseline: direct,
      against: 'the rules called directly',
    },
    1.15,
  )
}

export const rows: Suite = async function* () {
  const folder = scratch()
  const { name, headers } = await longChain()
  yield* longRows(name, headers, folder)
  yield await interfaceRow(headers.slice(0, 4000))
  yield* widthRows()
}
