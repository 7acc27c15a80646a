import { digestId, type Id, Recent } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import type { ConsensusEngine } from '../../engine.js'
import { type Codec, frameOf } from '../../node/codec.js'
import type { Port } from './network.js'

/** How much of one kind of message was sent, counted once per recipient. */
export interface Traffic {
  messages: number
  bytes: number
}

/** What is known of some bytes, whoever sends them again. It does not hold them, so it may be kept for long. */
interface History {
  /** The first to send it. */
  readonly origin: Port
  readonly kind: string
  /** The count for its kind. */
  readonly traffic: Traffic
  /** By port slot, the life in which that port had it by gossip. */
  gossiped: Uint8Array | undefined
}

/** Bytes on the network. */
export interface Message {
  readonly bytes: Uint8Array
  readonly history: History
}

/** Sees everything that is sent, and gives equal bytes one history. */
export class Wiretap<T extends Types> {
  readonly traffic = new Map<string, Traffic>()
  /** A node sends the same bytes to each neighbour in turn. */
  #latest: Message | undefined
  readonly #histories = new Recent<Id, History>(Number.POSITIVE_INFINITY)
  readonly #engine: ConsensusEngine<T>
  readonly #codec: Codec<T>

  constructor(engine: ConsensusEngine<T>, codec: Codec<T>) {
    this.#engine = engine
    this.#codec = codec
  }

  carry(from: Port, bytes: Uint8Array): Message {
    if (this.#latest?.bytes === bytes) return this.#latest
    const history = this.#histories.remember(digestId(bytes), () => {
      const kind = this.#kindOf(bytes)
      const traffic = this.traffic.get(kind) ?? { messages: 0, bytes: 0 }
      this.traffic.set(kind, traffic)
      return { origin: from, kind, traffic, gossiped: undefined }
    })
    this.#latest = { bytes, history }
    return this.#latest
  }

  /** Who first sent an engine's message, if it was on the network lately. */
  originOf(bytes: Uint8Array): Port | undefined {
    return this.#histories.get(digestId(frameOf({ bytes })))?.origin
  }

  /** Whether a message is a blob, or a run of blocks with one among them. */
  holdsBlob({ bytes }: Message): boolean {
    const message = this.#codec.open(bytes)
    if (!message.ok) return false
    if (message.value.kind === 'engine') return message.value.item.wire.kind === 'blob'
    const items = message.value.kind === 'blocks' ? message.value.items : []
    return items.map(this.#codec.item).some((item) => item.ok && item.value.wire.kind === 'blob')
  }

  age(): void {
    this.#histories.age()
  }

  #kindOf(bytes: Uint8Array): string {
    const message = this.#codec.open(bytes)
    if (!message.ok) return 'malformed'
    if (message.value.kind === 'engine') return this.#engine.describe(message.value.item.wire).kind
    return message.value.kind === 'transactions' ? 'transactions' : 'sync'
  }
}
