import { headerFromJson } from '@quorate/clique'
import { type Id, QuorateError } from '@quorate/engine-api/basics'

/** One block or bare header in RLP, as it came from a file or a node. */
export interface ChainItem {
  readonly bytes: Uint8Array
  /** Its file or node, and its place there. */
  readonly origin: string
  readonly statedHash?: Id
}

/** The largest block, or JSON value, that is read. */
export const maxItemBytes = 32 << 20

/** Input that is cut short or is not a chain. */
export function corrupt(origin: string, reason: string): QuorateError {
  return new QuorateError('corrupt-chain', `${origin}: ${reason}`)
}

/** One batch of what `read` collects. If it fails, the blocks before the fault are handed on first. */
export async function* batchOf(
  read: (items: ChainItem[]) => Promise<void> | void,
): AsyncGenerator<ChainItem[]> {
  const items: ChainItem[] = []
  try {
    await read(items)
  } finally {
    if (items.length > 0) yield items
  }
}

/** Reads an `eth_getBlockByNumber` result, alone or in its JSON-RPC reply, or RLP in hex. */
export function itemFromJson(json: unknown, origin: string): ChainItem {
  if (typeof json === 'string' && /^(0x)?[0-9a-f]+$/i.test(json) && json.length % 2 === 0) {
    return { bytes: new Uint8Array(Buffer.from(json.replace(/^0x/i, ''), 'hex')), origin }
  }
  if (typeof json !== 'object' || json === null || Array.isArray(json)) {
    throw corrupt(
      origin,
      json === null ? 'the node had no such block' : 'expected a block in JSON, or its RLP in hex',
    )
  }
  const block = json as Record<string, unknown>
  if (block.error)
    throw corrupt(origin, `the node answered with an error: ${JSON.stringify(block.error).slice(0, 200)}`)
  if ('result' in block) return itemFromJson(block.result, origin)
  if ('alloc' in block) throw corrupt(origin, 'this is a genesis file, not a chain; give it with --genesis')
  const header = headerFromJson(block)
  if (!header.ok) throw corrupt(origin, header.detail)
  const statedHash =
    typeof block.hash === 'string' ? (block.hash.slice(0, 80).toLowerCase() as Id) : undefined
  return { bytes: header.value, origin, statedHash }
}
