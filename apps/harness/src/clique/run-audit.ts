import { statSync } from 'node:fs'
import { type CliqueOptions, headerOf, parseHeader } from '@quorate/clique'
import { Auditor } from '@quorate/clique/audit'
import type { Genesis } from '@quorate/clique/genesis'
import { type Crypto, present, QuorateError, unwrap } from '@quorate/engine-api/basics'
import { decodeBatches } from './decode-pool.js'
import type { Decoded } from './decode-task.js'
import { checkGzip, peek } from './file-bytes.js'
import { type ChainItem, corrupt } from './items.js'
import type { RpcOptions } from './rpc-client.js'
import { isUrl, lowestOf, nameOf, numberOf, type Range, readSources } from './sources.js'

/** What to audit by. */
export interface AuditPlan extends Range {
  readonly rules: CliqueOptions
  readonly genesis?: Genesis
  readonly bodies: boolean
  readonly crypto?: Crypto
  readonly threads: number
  readonly rpc: RpcOptions
}

/** Codes of `decode` that mean damaged input, rather than a block that breaks a rule. */
const damage = new Set(['malformed-header', 'oversized-header', 'malformed-block'])

/** From about here on an auditor lets go of one block for each that it takes. */
const steadyBlocks = 60_000

/** V8 would let those blocks pile up to several times the live heap. Short runs are left to its defaults. */
async function collectEagerly(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8')
  setFlagsFromString('--heap-growing-percent=20')
}

function take(auditor: Auditor, item: ChainItem, decoded: Decoded): boolean {
  const view = headerOf(item.bytes)
  // The auditor keeps headers, and must not keep their bodies with them.
  const bytes = view === item.bytes ? view : view.slice()
  if (!('code' in decoded)) {
    return auditor.add(
      { bytes, fields: unwrap(parseHeader(bytes)), hash: decoded[0], sealer: decoded[1] },
      item,
    )
  }
  if (damage.has(decoded.code)) throw corrupt(item.origin, decoded.detail)
  if (decoded.code === 'missing-body')
    throw new QuorateError(
      decoded.code,
      `${item.origin}: --bodies needs whole blocks, as geth export writes them`,
    )
  numberOf(item)
  return auditor.add(auditor.decode(bytes), { ...item, bodyRefusal: decoded })
}

/** With a genesis file, block 0 comes from it, so a chain that claims another is caught. */
async function startAuditor(first: ChainItem, plan: AuditPlan): Promise<Auditor> {
  const start = numberOf(first) <= 1 && plan.genesis ? (await plan.genesis.header()).bytes : first.bytes
  return Auditor.start(start, { ...plan.rules, crypto: plan.crypto, nowMs: Date.now() }).catch(
    (error: QuorateError) => {
      const hint =
        numberOf(first) === 1 && error.code === 'not-a-checkpoint'
          ? '; --genesis can stand in for block 0'
          : ''
      throw new QuorateError(error.code, `${first.origin}: ${error.message}${hint}`, { cause: error })
    },
  )
}

/** Damage inside gzip data yields a wrong header long before a wrong checksum. It is not the chain's fault. */
async function checkFiles(sources: readonly string[], origin: string): Promise<void> {
  const path = sources.find((source) => !isUrl(source) && origin.startsWith(`${source} at unzipped `))
  if (path && statSync(path, { throwIfNoEntry: false })?.isFile()) await checkGzip(path)
}

/** Feeds the sources to an auditor until they end or a header breaks a rule. Throws on unusable input. */
export async function runAudit(sources: readonly string[], plan: AuditPlan): Promise<Auditor> {
  const reader = readSources(sources, plan, plan.rpc)
  let auditor: Auditor | undefined
  try {
    const [opening, batches] = await peek(reader)
    if (!opening)
      throw new QuorateError(
        'no-blocks',
        `${sources.map(nameOf).join(', ')}: no block lies in the range asked for`,
      )
    auditor = await startAuditor(lowestOf(opening), plan)
    const setup = { settings: auditor.settings, crypto: auditor.crypto, headersOnly: !plan.bodies }
    let count = 0
    for await (const [items, decoded] of decodeBatches(batches, setup, plan.threads)) {
      if (count < steadyBlocks && count + items.length >= steadyBlocks) await collectEagerly()
      count += items.length
      for (let index = 0; index < items.length; index++) {
        const item = present(items[index])
        if (take(auditor, item, present(decoded[index]))) continue
        await checkFiles(sources, item.origin)
        return auditor
      }
    }
    return auditor
  } catch (error) {
    if (!auditor || !(error instanceof QuorateError)) throw error
    const { hash, fields } = auditor.head.header
    throw new QuorateError(
      error.code,
      `${error.message}. The last good block is ${fields.number} (${hash})`,
      { cause: error },
    )
  } finally {
    await reader.return(undefined)
  }
}
