import { QuorateError, Recent } from '@quorate/engine-api/basics'
import { batchOf, type ChainItem, corrupt, itemFromJson } from './items.js'
import { RpcClient, type RpcOptions } from './rpc-client.js'

const batchBlocks = 100
const batchesInFlight = 4
const maxReorgBlocks = 1024

type Links = { readonly number?: string; readonly hash?: string; readonly parentHash?: string } | null

async function headNumber(client: RpcClient): Promise<number> {
  const [head] = await client.call('eth_blockNumber', [[]])
  if (typeof head === 'string' && /^0x[0-9a-f]{1,12}$/i.test(head)) return Number(head)
  throw new QuorateError('rpc-failed', `${client.name}: eth_blockNumber did not answer with a block number`)
}

/** The ancestors of a block that were not read, because the node changed branch meanwhile. */
async function missedAncestors(
  client: RpcClient,
  block: Links,
  seen: Recent<unknown, true>,
): Promise<Links[]> {
  const missed: Links[] = []
  for (
    let child = block;
    child && seen.size > 0 && !seen.get(child.parentHash) && missed.length < maxReorgBlocks;
  ) {
    child = (await client.call('eth_getBlockByHash', [[child.parentHash, false]]))[0] as Links
    if (child) missed.unshift(child)
  }
  return missed
}

/** Another block in place of the one asked for could pass as a repeat, and cut the audit short unnoticed. */
function itemAt(block: Links, number: number, origin: string): ChainItem {
  const item = itemFromJson(block, origin)
  const given = Number(block?.number)
  if (given !== number) throw corrupt(origin, `the node answered with block ${given}`)
  if (item.statedHash === undefined) throw corrupt(origin, 'the node gave no hash')
  return item
}

/** A node's headers from block `from` up to `to` or its head, whichever is lower. */
export async function* readRpc(
  url: string,
  from: number,
  to: number,
  options: RpcOptions,
): AsyncGenerator<ChainItem[]> {
  const client = new RpcClient(url, options)
  try {
    const last = Math.min(to, await headNumber(client))
    const seen = new Recent<unknown, true>(maxReorgBlocks)
    const inFlight: Promise<unknown[]>[] = []
    for (let asked = from, number = from; number <= last; ) {
      for (; asked <= last && inFlight.length < batchesInFlight; asked += batchBlocks) {
        const length = Math.min(batchBlocks, last + 1 - asked)
        const reply = client.call(
          'eth_getBlockByNumber',
          Array.from({ length }, (_call, index) => [`0x${(asked + index).toString(16)}`, false]),
        )
        // Its failure is raised when its turn comes.
        reply.catch(() => {})
        inFlight.push(reply)
      }
      yield* batchOf(async (items) => {
        for (const block of (await inFlight.shift()) as Links[]) {
          const origin = `${client.name}, block ${number}`
          const item = itemAt(block, number++, origin)
          for (const ancestor of await missedAncestors(client, block, seen)) {
            items.push(itemFromJson(ancestor, `an ancestor of ${origin}`))
            seen.set(ancestor?.hash, true)
          }
          items.push(item)
          seen.set(block?.hash, true)
        }
      })
    }
  } finally {
    client.close()
  }
}
