import {
  type Header,
  type Id,
  type Node,
  type NodeEvent,
  QuorateError,
  type Types,
} from '@quorate/engine-api'

const maxWaiters = 10_000

/** How far a transaction has come. `final` means that this node can no longer replace or lose its block. */
export type Receipt =
  | { readonly id: Id; readonly status: 'unknown' | 'waiting' }
  | { readonly id: Id; readonly status: 'included' | 'final'; readonly block: Id; readonly height: number }

export type Goal = 'included' | 'final'

function reaches({ status }: Receipt, goal: Goal): boolean {
  return status === goal || status === 'final'
}

/** Knows what is final and on disk, and lets callers wait for their transactions. */
export class Progress {
  readonly #node: Node
  readonly #waiters = new Set<() => void>()
  #final: Header
  #checkDue = false

  /** For a node that has just started, whose anchor therefore came from the disk. */
  constructor(node: Node) {
    this.#node = node
    this.#final = node.status().anchor
  }

  /** The node's anchor as of its last confirmed write. */
  get final(): Header {
    return this.#final
  }

  observe(event: NodeEvent<Types>): void {
    if (event.kind === 'anchored') this.#final = event.entry.header
    else if (event.kind !== 'head') return
    if (this.#checkDue || this.#waiters.size === 0) return
    this.#checkDue = true
    // Later, because the node is the caller and must not be called back.
    setImmediate(() => {
      this.#checkDue = false
      for (const check of this.#waiters) check()
    })
  }

  receipt(id: Id): Receipt {
    const place = this.#node.locate(id)
    if (typeof place !== 'object') return { id, status: place ?? 'unknown' }
    const status = place.height <= this.#final.height ? 'final' : 'included'
    return { id, status, block: place.block, height: Number(place.height) }
  }

  wait(id: Id, goal: Goal, timeoutMs: number): Promise<Receipt> {
    const first = this.receipt(id)
    if (reaches(first, goal)) return Promise.resolve(first)
    if (this.#waiters.size >= maxWaiters)
      throw new QuorateError('busy', `${maxWaiters} calls are waiting already`)
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const receipt = this.receipt(id)
        if (!reaches(receipt, goal)) return
        clearTimeout(timer)
        this.#waiters.delete(check)
        resolve(receipt)
      }
      const timer = setTimeout(() => {
        this.#waiters.delete(check)
        const message = `transaction ${id} is ${this.receipt(id).status}, and not ${goal}, after ${timeoutMs} ms`
        reject(new QuorateError('wait-timeout', message))
      }, timeoutMs).unref()
      this.#waiters.add(check)
    })
  }
}
