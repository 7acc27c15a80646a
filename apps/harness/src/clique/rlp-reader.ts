import { readPrefix } from '@quorate/clique/audit'
import { type ChainItem, corrupt, maxItemBytes } from './items.js'

const longestPrefix = 9

/** Splits RLP blocks or headers that lie back to back, as `geth export` writes them. */
export async function* readRlp(
  chunks: AsyncIterable<Uint8Array>,
  at: (offset: number) => string,
): AsyncGenerator<ChainItem[]> {
  let pending: Uint8Array[] = []
  let pendingBytes = 0
  let wanted = longestPrefix
  let base = 0
  for await (const chunk of chunks) {
    pending.push(chunk)
    pendingBytes += chunk.length
    if (pendingBytes < wanted) continue
    const joined = Buffer.concat(pending)
    // A Buffer's `subarray` is several times slower than a plain array's.
    const bytes = new Uint8Array(joined.buffer, joined.byteOffset, joined.length)
    const items: ChainItem[] = []
    let offset = 0
    let fault: string | undefined
    for (wanted = longestPrefix; !fault && offset + wanted <= bytes.length; ) {
      const prefix = readPrefix(bytes, offset)
      const length = prefix?.isList ? prefix.end - offset : 0
      if (length < longestPrefix) fault = 'expected an RLP block or header'
      else if (length > maxItemBytes)
        fault = `a block claims ${length} bytes, above the limit of ${maxItemBytes}`
      else if (offset + length > bytes.length) wanted = length
      else {
        items.push({ bytes: bytes.subarray(offset, offset + length), origin: at(base + offset) })
        offset += length
      }
    }
    if (items.length > 0) yield items
    base += offset
    if (fault) throw corrupt(at(base), fault)
    pending = [bytes.subarray(offset)]
    pendingBytes = bytes.length - offset
  }
  if (pendingBytes > 0) throw corrupt(at(base), `the file is cut short, ${pendingBytes} bytes into a block`)
}
