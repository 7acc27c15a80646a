import { existsSync } from 'node:fs'
import { headerOf, parseHeader } from '@quorate/clique'
import { present, QuorateError } from '@quorate/engine-api/basics'
import { openBytes, peek } from './file-bytes.js'
import { type ChainItem, corrupt } from './items.js'
import { readJson } from './json-reader.js'
import { readRlp } from './rlp-reader.js'
import type { RpcOptions } from './rpc-client.js'

/** Which blocks to read, both ends included. */
export interface Range {
  readonly from?: number
  readonly to?: number
}

type Batches = AsyncGenerator<ChainItem[]>

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source)
}

/** A source's name for reports, without the parts of a URL that can hold an access key. */
export function nameOf(source: string): string {
  return isUrl(source) && URL.canParse(source) ? new URL(source).origin : source
}

/** Throws if the item is no header or block. */
export function numberOf({ bytes, origin }: ChainItem): number {
  const header = parseHeader(headerOf(bytes))
  if (!header.ok) throw corrupt(origin, header.detail)
  return header.value.number
}

/** A batch's lowest block, since a node may answer a batch of calls in any order. Damage is met later. */
export function lowestOf(batch: readonly ChainItem[]): ChainItem {
  let item = present(batch[0])
  let lowest = numberOf(item)
  for (const other of batch) {
    const header = parseHeader(headerOf(other.bytes))
    if (header.ok && header.value.number < lowest) [item, lowest] = [other, header.value.number]
  }
  return item
}

async function* readFile(path: string): Batches {
  const { gzipped, chunks } = await openBytes(path)
  const [first, content] = await peek(chunks)
  const lead = first?.[0] ?? 0
  if (lead >= 0xfe)
    throw new QuorateError('not-utf8', `${path} is neither RLP nor UTF-8 text; save text as UTF-8`)
  const prefix = `${path} at ${gzipped ? 'unzipped ' : ''}offset `
  // Every header is longer than 255 bytes, and no text starts with a byte this high.
  yield* (lead >= 0xf9 ? readRlp : readJson)(content, (offset) => prefix + offset)
}

async function* within(batches: Batches, { from = 0, to = Number.POSITIVE_INFINITY }: Range): Batches {
  for await (const batch of batches) {
    const items = batch.filter(({ bytes }) => {
      const header = parseHeader(headerOf(bytes))
      return !header.ok || (header.value.number >= from && header.value.number <= to)
    })
    if (items.length > 0) yield items
  }
}

async function open(source: string, range: Range, rpc: RpcOptions): Promise<Batches> {
  if (isUrl(source))
    return (await import('./rpc-reader.js')).readRpc(
      source,
      range.from ?? 0,
      range.to ?? Number.POSITIVE_INFINITY,
      rpc,
    )
  // Taken for a missing file, it would be shown whole, with any access key.
  if (/^[a-z]{2,}:\/\/|:\d+(\/|$)/i.test(source) && !existsSync(source))
    throw new QuorateError('bad-url', "a node's URL must start with http:// or https://")
  return range.from === undefined && range.to === undefined
    ? readFile(source)
    : within(readFile(source), range)
}

/** The blocks of several files or nodes. Sources are taken in the order of their first blocks, however given. */
export async function* readSources(sources: readonly string[], range: Range, rpc: RpcOptions): Batches {
  const readers: Batches[] = []
  try {
    const opened: { first: number; batches: Batches }[] = []
    for (const source of sources) {
      readers.push(await open(source, range, rpc))
      const [batch, batches] = await peek(present(readers.at(-1)))
      if (batch) opened.push({ first: numberOf(lowestOf(batch)), batches })
      else if (range.from === undefined && range.to === undefined)
        throw corrupt(nameOf(source), 'it holds no block')
    }
    for (const { batches } of opened.sort((left, right) => left.first - right.first)) yield* batches
  } finally {
    for (const reader of readers) await reader.return(undefined)
  }
}
