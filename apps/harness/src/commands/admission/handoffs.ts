// Collects the handoffs up to a block. Nothing here is trusted: `readHistory` authenticates the result.
import { decodeHandoff, type Genesis, handoffOf, maxTransitions } from '@quorate/admission/protocol'
import { QuorateError } from '@quorate/engine-api/basics'
import { maxHistoryBytes, usable } from './inputs.js'

/** Anything else names a file, so that a mistyped file name is never looked up as a host. */
const addressPattern = /^http:\/\/|:\d+\/?$|^\d+$/i

/** Refuses a stream as soon as it outgrows a sidecar. */
function boundedList(source: string): { readonly items: Uint8Array[]; add(handoff: Uint8Array): void } {
  const items: Uint8Array[] = []
  let size = 0
  return {
    items,
    add(handoff) {
      size += 4 + handoff.length
      if (items.push(handoff) <= maxTransitions + 1 && size < maxHistoryBytes - 1024) return
      const limit = `${maxTransitions} changes of membership or ${maxHistoryBytes} bytes`
      throw new QuorateError('history-too-long', `${source} has a history of more than ${limit}`)
    },
  }
}

/** One page of a node's handoffs, newest first, and the height at which the next page starts. */
export async function fetchHandoffs(
  address: string,
  params: { readonly height: number; readonly after?: number },
): Promise<{ handoffs: Uint8Array[]; next: number | undefined }> {
  const { callNode } = await import('../../node/rpc/client.js')
  const page = await callNode<{ handoffs?: unknown; next?: unknown } | null>(
    address,
    'admission_handoffs',
    params,
  )
  if (!Array.isArray(page?.handoffs) || page.handoffs.length === 0) {
    throw new QuorateError('bad-answer', `${address} did not answer with handoffs`)
  }
  return {
    handoffs: page.handoffs.map((hex) => Buffer.from(String(hex), 'hex')),
    next: typeof page.next === 'number' ? page.next : undefined,
  }
}

async function fromNode(address: string, parentHeight: number): Promise<Uint8Array[]> {
  const { items, add } = boundedList(address)
  for (let height: number | undefined = parentHeight; height !== undefined; ) {
    const page = await fetchHandoffs(address, { height })
    page.handoffs.forEach(add)
    height = page.next
  }
  return items.reverse()
}

async function fromChainFile(path: string, genesis: Genesis, parentHeight: number): Promise<Uint8Array[]> {
  const { readChainFile } = await import('../../network/chain-file.js')
  const { items, add } = boundedList(path)
  let count = 0
  for (const block of readChainFile(path, genesis.id)) {
    const place = `${path}, block ${++count}`
    const handoff = usable(handoffOf(block), place)
    if (count === parentHeight || usable(decodeHandoff(handoff), place).changes.length > 0) add(handoff)
    if (count === parentHeight) return items
  }
  throw new QuorateError('unknown-block', `block ${parentHeight} is not there; the last is ${count}`)
}

/** The handoffs, oldest first, that lead to `height`, from a node or an exported chain. */
export async function collectHandoffs(
  source: string | undefined,
  genesis: Genesis,
  height: number,
): Promise<Uint8Array[]> {
  if (height === 1) return []
  if (source === undefined) {
    throw new QuorateError(
      'no-source',
      `height ${height} needs the chain's history: give a node's HOST:PORT or an exported chain`,
    )
  }
  const handoffs = addressPattern.test(source)
    ? fromNode(source, height - 1)
    : fromChainFile(source, genesis, height - 1)
  return handoffs.catch((error: QuorateError) => {
    if (error.code !== 'unknown-block') throw error
    const advice = `A request names its parent, so make it once the chain is held at height ${height}`
    throw new QuorateError(error.code, `${source}: ${error.message}. ${advice}`)
  })
}
