import { type Id, present } from '../basics/index.js'
import type { Entry, Types } from './model.js'

/** An entry's place in the tree, with whatever its owner keeps beside it. */
export interface Branch<T extends Types, D> {
  /** Its owner may swap it for an equal one. */
  entry: Entry<T>
  readonly data: D
  /** Blocks since the tree's first root. */
  readonly depth: number
  parent?: Branch<T, D>
  /** The ancestor whose depth is this one's without its lowest bit, which makes walks logarithmic. */
  skip?: Branch<T, D>
  children: Branch<T, D>[]
  /** The weight of the chain that ends here, boosts included. */
  total: bigint
}

/** Enough history under the anchor to judge late notes and to catch a conflicting final block. */
const buriedBlocks = 32

/** The anchor, every block above it, and a short tail below it. */
export class BlockTree<T extends Types, D> {
  readonly #blocks = new Map<Id, Branch<T, D>>()
  #anchor: Branch<T, D>
  #oldest: Branch<T, D>

  constructor(root: Entry<T>, data: D, total: bigint) {
    this.#anchor = this.#oldest = { entry: root, data, depth: 0, children: [], total }
    this.#blocks.set(root.header.id, this.#anchor)
  }

  get anchor(): Branch<T, D> {
    return this.#anchor
  }

  /** How many blocks lie above the anchor. */
  get size(): number {
    return this.#blocks.size - (this.#anchor.depth - this.#oldest.depth + 1)
  }

  get(id: Id): Branch<T, D> | undefined {
    return this.#blocks.get(id)
  }

  /** The anchor or a block above it: one that can still gain a child. */
  open(id: Id): Branch<T, D> | undefined {
    const block = this.#blocks.get(id)
    return block && block.depth >= this.#anchor.depth ? block : undefined
  }

  add(parent: Branch<T, D>, entry: Entry<T>, data: D): Branch<T, D> {
    const depth = parent.depth + 1
    const skip = this.atDepth(parent, depth & (depth - 1))
    const block = { entry, data, depth, parent, skip, children: [], total: parent.total + entry.weight }
    // Most blocks have one child, and a first push would make room for seventeen.
    if (parent.children.length === 0) parent.children = [block]
    else parent.children.push(block)
    this.#blocks.set(entry.header.id, block)
    return block
  }

  atDepth(from: Branch<T, D>, depth: number): Branch<T, D> | undefined {
    if (depth < this.#oldest.depth || depth > from.depth) return undefined
    let block = from
    while (block.depth > depth)
      block = block.skip && block.skip.depth >= depth ? block.skip : present(block.parent)
    return block
  }

  ancestor(block: Branch<T, D>, height: bigint): Branch<T, D> | undefined {
    return this.atDepth(block, block.depth - Number(block.entry.header.height - height))
  }

  isAncestor(ancestor: Branch<T, D>, descendant: Branch<T, D>): boolean {
    return this.atDepth(descendant, ancestor.depth) === ancestor
  }

  /** A block and all its descendants, parents first. */
  subtree(root: Branch<T, D>): Branch<T, D>[] {
    const blocks = [root]
    for (const block of blocks) for (const child of block.children) blocks.push(child)
    return blocks
  }

  /** The blocks that only `from` builds on and those that only `to` builds on, both oldest first. */
  route(from: Branch<T, D>, to: Branch<T, D>): { left: Branch<T, D>[]; joined: Branch<T, D>[] } {
    const left: Branch<T, D>[] = []
    const joined: Branch<T, D>[] = []
    for (let [one, other] = [from, to]; one !== other; ) {
      if (one.depth > other.depth) {
        left.push(one)
        one = present(one.parent)
      } else {
        joined.push(other)
        other = present(other.parent)
      }
    }
    return { left: left.reverse(), joined: joined.reverse() }
  }

  /** Makes a child of the anchor the anchor. Returns the blocks of rival branches, which leave the tree. */
  advanceAnchor(child: Branch<T, D>): Branch<T, D>[] {
    const rivals = this.#anchor.children.flatMap((rival) => (rival === child ? [] : this.subtree(rival)))
    this.#anchor.children = [child]
    this.#anchor = child
    for (const rival of rivals) this.#release(rival)
    if (child.depth - this.#oldest.depth > buriedBlocks) {
      const next = present(this.#oldest.children[0])
      this.#release(this.#oldest)
      next.parent = undefined
      this.#oldest = next
    }
    return rivals
  }

  /** Removes and returns the lightest branches that `head` does not build on, until `size` blocks remain. */
  trim(head: Branch<T, D>, size: number): Branch<T, D>[] {
    const leaves = this.subtree(this.#anchor).filter((block) => block.children.length === 0)
    leaves.sort((one, other) => Number(one.total - other.total))
    const doomed = new Set<Branch<T, D>>()
    const lost = new Map<Branch<T, D>, number>()
    for (const leaf of leaves) {
      let block = leaf
      while (
        this.size - doomed.size > size &&
        block.children.length === (lost.get(block) ?? 0) &&
        !this.isAncestor(block, head)
      ) {
        doomed.add(block)
        block = present(block.parent)
        lost.set(block, (lost.get(block) ?? 0) + 1)
      }
    }
    for (const parent of lost.keys()) parent.children = parent.children.filter((child) => !doomed.has(child))
    for (const block of doomed) this.#release(block)
    return [...doomed]
  }

  /** A skip pointer may outlive its target, which must then hold on to nothing else. */
  #release(block: Branch<T, D>): void {
    this.#blocks.delete(block.entry.header.id)
    block.parent = block.skip = undefined
    block.children = []
  }
}
