import { present } from '../basics/index.js'
import { idsOf } from '../chain/ledger.js'
import type { Types } from '../chain/model.js'
import { maxTransactionLifetimeMs } from '../chain/transaction.js'
import type { BlockchainParts, Root } from './blockchain.js'
import type { Context } from './context.js'
import type { Intake } from './intake.js'
import { bundleItems, corruptStore } from './store.js'

/** The latest snapshot in the store, or genesis. */
export function loadRoot<T extends Types>({ engine, application, store }: BlockchainParts<T>): Root<T> {
  const snapshot = store.snapshot()
  if (!snapshot) return { entry: engine.genesis, state: application.genesis, total: engine.genesis.weight }
  const entry = engine.restore(snapshot.entry)
  if (!entry.ok) throw corruptStore(`its snapshot was refused (${entry.code}: ${entry.detail})`)
  return { entry: entry.value, state: application.restore(snapshot.application), total: snapshot.total }
}

/** Teaches the ledger the transactions up to the root that could still be offered again. */
function recallTransactions<T extends Types>({ chain, store }: Context<T>): void {
  const root = chain.head.header
  for (let height = root.height; ; height--) {
    const header = store.header(height)
    if (!header || header.timeMs + maxTransactionLifetimeMs < root.timeMs) return
    const place = { block: header.id, height, anchored: true }
    const receipts = store.receipts(height).filter(({ expiresAtMs }) => expiresAtMs >= root.timeMs)
    chain.ledger.record(place, idsOf(receipts))
    chain.ledger.anchor(place, receipts, root.timeMs)
  }
}

/**
 * Brings a chain from its root to the stored head. Every rule is applied again but the blocks' signatures,
 * which were verified before they were stored. `settle` lets the replica catch up after each block.
 */
export function replay<T extends Types>(context: Context<T>, intake: Intake<T>, settle: () => void): void {
  const { chain, store } = context
  const tips = store.tips()
  if (!tips) return
  recallTransactions(context)
  chain.replaying = true
  for (let height = chain.head.header.height + 1n; height <= tips.head; height++) {
    intake.receiveRun(bundleItems(store.bundle(height)))
    settle()
    if (chain.head.header.id !== present(store.header(height)).id) {
      throw corruptStore(`block ${height} is not valid for this engine, its settings and this application`)
    }
  }
  chain.anchorAt(tips.anchor)
  chain.replaying = false
}
