import type { Id } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import { areOnOneChain, type BlockRecord } from '../records/blocks.js'
import type { Court } from './court.js'
import type { Finding, Inspection } from './findings.js'

/** Transactions that expire within one span are forgotten together. */
const spanMs = 60_000
/** This many empty blocks in a row show that there was room. */
const roomyBlocks = 8

/** No chain of an honest node applies a transaction twice. One that comes again after its expiry is left to `checkChains`. */
export function checkRepeats<T extends Types>({ world, blocks, flag }: Court<T>): undefined {
  const holdersBySpan = new Map<number, Map<Id, readonly BlockRecord[]>>()
  world.timeline.every(spanMs, () => {
    const lastSpan = (world.startMs + world.timeline.nowMs) / spanMs - 2
    for (const span of holdersBySpan.keys()) if (span < lastSpan) holdersBySpan.delete(span)
  })
  const checked = new WeakSet<BlockRecord>()
  world.on('head', ({ honest, name }, { applied }) => {
    for (const { entry, transactions } of honest ? applied : []) {
      const block = blocks.get(entry.header.id)
      if (checked.has(block)) continue
      checked.add(block)
      const alone = [block]
      for (const { id, expiresAtMs } of transactions) {
        const span = Math.floor(expiresAtMs / spanMs)
        const holders = holdersBySpan.get(span) ?? new Map<Id, readonly BlockRecord[]>()
        holdersBySpan.set(span, holders)
        const others = holders.get(id)
        holders.set(id, others ? [...others, block] : alone)
        const twin = others?.find((other) => areOnOneChain(other, block))
        if (!twin) continue
        const detail = `blocks ${twin.height} and ${block.height} of one chain both apply ${id}`
        flag({ code: 'transaction-repeated', node: name, detail })
      }
    }
  })
}

function endsEmpty(head: BlockRecord): boolean {
  let count = 0
  for (let block = head; block.parent && block.transactions === 0; block = block.parent) {
    if (++count === roomyBlocks) return true
  }
  return false
}

/** A node that took a transaction and stayed up holds it until it expires, and gets it into a block if there is room. */
export function checkDelivery<T extends Types>(court: Court<T>): Inspection {
  const { world, blocks, transactions, assumptions } = court
  return function* inspect(): Iterable<Finding> {
    const sinceMs = assumptions.recoveringSinceMs()
    const hadRoom = sinceMs !== undefined && !assumptions.excuseForStall() && endsEmpty(blocks.agreed())
    for (const [id, { member, starts, submittedMs, expiresAtMs }] of transactions.live) {
      const { node, honest, name, maxSkewMs } = member
      const expired = expiresAtMs <= world.startMs + world.timeline.nowMs + maxSkewMs
      if (!node || !honest || member.starts !== starts || expired) continue
      const place = node.locate(id)
      if (place === undefined) {
        yield {
          code: 'transaction-lost',
          node: name,
          detail: `${id} is in neither its mempool nor its chain`,
        }
      } else if (place === 'waiting' && hadRoom && submittedMs < sinceMs) {
        yield {
          code: 'transaction-stranded',
          node: name,
          detail: `${id} still waits, while blocks are empty`,
        }
      }
    }
  }
}
