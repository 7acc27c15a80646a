import { concatBytes } from '@noble/hashes/utils.js'
import type { Header } from '@quorate/engine-api'
import {
  accept,
  type Check,
  digestId,
  fromId,
  invalid,
  type Refusal,
  type Verdict,
} from '@quorate/engine-api/basics'
import { amendRegistry, type Registry } from '../stake/index.js'
import { transactionBytes } from '../wire/blob.js'
import type { Block } from '../wire/block.js'
import type { Change } from '../wire/change.js'
import type { Epoch, PoolRecord } from './epoch.js'
import { nonceShare } from './lottery.js'
import { type Network, tags } from './network.js'
import { admitChange } from './registration.js'
import type { Ledger } from './state.js'

/** Tips further apart do not compete, so that a late block cannot displace one that has spread. */
const maxTieSlots = 5

/** A pool's one chance to issue a block in a slot. */
export function blockTurn({ slot, issuer }: Block<unknown>): string {
  return `block/${slot}/${issuer}`
}

function checkLeader(network: Network, epoch: Epoch, block: Block<unknown>): Verdict<undefined> {
  const { slot, issuer, leaderProof } = block
  const pool = epoch.pools.get(issuer)
  if (!pool) return invalid('unknown-issuer', `pool ${issuer} is not in the stake of epoch ${epoch.number}`)
  if (!network.lottery.wins(epoch, issuer, slot, leaderProof)) {
    return invalid('not-leader', `the draw of pool ${issuer} does not win slot ${slot}`)
  }
  const keys = [pool.poolKey]
  // Departure: the pool key signs the block itself. There is no operational certificate or KES.
  return accept(undefined, [
    { scheme: tags.draw, keys, message: network.lottery.message(epoch, slot), signature: leaderProof },
    { scheme: tags.block, keys, message: block.contentHash, signature: block.signature },
  ])
}

function applyChanges(
  network: Network,
  registry: Registry<PoolRecord>,
  changes: readonly Change[],
): Verdict<Registry<PoolRecord>> {
  const checks: Check[] = []
  let refusal: Refusal | undefined
  const amended = amendRegistry(registry, changes, (draft, change) => {
    const verdict = admitChange(network, draft, change)
    if (verdict.ok) checks.push(...verdict.unverified)
    else refusal ??= invalid(verdict.code, `pool ${change.poolId}: ${verdict.detail}`)
    return verdict.ok ? verdict.value : undefined
  })
  return refusal ?? accept(amended, checks)
}

/** The base's whole validity rule, and the ledger after the block. */
export function applyBlock(
  network: Network,
  parent: { readonly header: Header; readonly state: Ledger },
  block: Block<unknown>,
): Verdict<Ledger> {
  const { header, slot } = block
  const { maxBlockBytes, epochSlots } = network.settings
  if (header.parent !== parent.header.id) return invalid('wrong-parent', `its parent is ${header.parent}`)
  if (header.height !== parent.header.height + 1n) {
    return invalid('wrong-height', `expected height ${parent.header.height + 1n}, got ${header.height}`)
  }
  if (slot <= parent.state.slot) {
    return invalid('slot-not-later', `slot ${slot} is not after its parent's, ${parent.state.slot}`)
  }
  const size = transactionBytes(block.payload)
  if (size > maxBlockBytes) {
    return invalid('block-too-large', `${size} bytes of transactions are over the limit of ${maxBlockBytes}`)
  }
  const ledger = network.tick(parent.state, slot)
  const leader = checkLeader(network, ledger.epoch, block)
  if (!leader.ok) return leader
  const registry = applyChanges(network, ledger.registry, block.changes)
  if (!registry.ok) return registry

  const share = fromId(nonceShare(block.leaderProof, slot))
  const evolvingNonce = digestId(concatBytes(fromId(ledger.evolvingNonce), share))
  const frozen = slot + network.nonceFreezeSlots >= ledger.epoch.firstSlot + epochSlots
  const candidateNonce = frozen ? ledger.candidateNonce : evolvingNonce
  return accept(
    { ...ledger, slot, registry: registry.value, evolvingNonce, candidateNonce },
    [...leader.unverified, ...registry.unverified],
    blockTurn(block),
  )
}

/** Whether `candidate` displaces a tip of equal weight: by the lower draw, if their slots are close. */
export function winsTie(candidate: Block<unknown>, head: Block<unknown>): boolean {
  return (
    Math.abs(candidate.slot - head.slot) <= maxTieSlots &&
    nonceShare(candidate.leaderProof, candidate.slot) < nonceShare(head.leaderProof, head.slot)
  )
}
