import type { Stream } from '@libp2p/interface'
import { LengthPrefixedDecoder } from '@libp2p/utils'
import { maxMessageBytes, packList, viewOf } from '@quorate/engine-api'
import { describeMismatch, type NetworkIdentity } from '../../network/identity.js'
import { Allowance } from '../allowance.js'
import { maxBacklogBytes } from './stack.js'

/**
 * The stream for messages to one peer. Each frame follows its length in four big-endian bytes, and each
 * side's first is a greeting: its network's identity in JSON.
 */
export const directProtocol = '/quorate/direct/1.0.0'

const maxGreetingBytes = 4096

/** The sustained rates at which one peer may send. */
export interface Rates {
  readonly messagesPerSecond: number
  readonly bytesPerSecond: number
}

/** What a link tells its transport. */
export interface LinkEvents {
  greeted(): void
  receive(bytes: Uint8Array): void
  /** The peer is at fault. */
  drop(code: string, detail: string): void
  closed(): void
}

/** A copy, because the node may keep a message long after the socket's chunk around it. */
export function detach(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes)
}

function frameDecoder(): LengthPrefixedDecoder {
  return new LengthPrefixedDecoder({
    maxDataLength: maxMessageBytes,
    maxBufferSize: 4 * maxMessageBytes,
    // A negative length is refused, where the decoder would skip empty frames without counting them.
    lengthDecoder: (data) => viewOf(data.subarray(0, 4)).getUint32(0) || -1,
    encodingLength: () => 4,
  })
}

/** All that passes between this node and one peer, over one connection or, if both dialled, two. */
export class Link {
  readonly openedAtMs = performance.now()
  /** Resolves once the peer has shown that it is of our network. */
  readonly greeting: Promise<void>
  /** Whether gossip has flowed too. */
  established = false
  /** How many checks in a row have since found that it does not. */
  lapses = 0
  readonly #identity: NetworkIdentity
  readonly #events: LinkEvents
  readonly #messages: Allowance
  readonly #bytes: Allowance
  #stream: Stream | undefined
  #resolveGreeting = (): void => undefined
  #ended = false

  constructor(identity: NetworkIdentity, rates: Rates, events: LinkEvents) {
    this.#identity = identity
    this.#events = events
    this.#messages = new Allowance(rates.messagesPerSecond, this.openedAtMs)
    this.#bytes = new Allowance(rates.bytesPerSecond, this.openedAtMs)
    this.greeting = new Promise((resolve) => {
      this.#resolveGreeting = resolve
    })
  }

  get greeted(): boolean {
    return this.#stream !== undefined
  }

  /** Greets the peer on a new direct stream, and reads it from then on. */
  attach(stream: Stream): void {
    const decoder = frameDecoder()
    let greeted = false
    stream.addEventListener('end', () => this.#ended || this.#events.closed())
    stream.addEventListener('message', ({ data }) => {
      if (!this.charge(0, data.byteLength)) return
      for (const frame of this.#split(decoder, data)) {
        if (!this.charge(1, 0)) return
        if (greeted) this.#events.receive(detach(frame.subarray()))
        else this.#checkGreeting(stream, frame.subarray())
        greeted = true
      }
    })
    stream.send(packList([Buffer.from(JSON.stringify(this.#identity))]))
  }

  /** Counts what the peer sent against its rates. False if the link has ended, for this or before. */
  charge(messages: number, bytes: number): boolean {
    if (this.#ended) return false
    const nowMs = performance.now()
    if (!this.#messages.spend(messages, nowMs)) {
      this.#events.drop('peer-flood', `more than ${this.#messages.perSecond} messages a second`)
    } else if (!this.#bytes.spend(bytes, nowMs)) {
      this.#events.drop('peer-flood', `more than ${this.#bytes.perSecond} bytes a second`)
    }
    return !this.#ended
  }

  /** Sends a message. A peer that asks for more than it reads is dropped. */
  send(bytes: Uint8Array): void {
    const stream = this.#stream
    if (this.#ended || stream?.writeStatus !== 'writable') return
    if (stream.writeBufferLength > maxBacklogBytes) {
      this.#events.drop('peer-backlog', `more than ${maxBacklogBytes} bytes wait for it to read them`)
      return
    }
    try {
      stream.send(packList([bytes]))
    } catch (error) {
      stream.abort(error as Error)
    }
  }

  /** Ignores whatever else the peer sends. */
  end(): void {
    this.#ended = true
  }

  #split(
    decoder: LengthPrefixedDecoder,
    data: Parameters<LengthPrefixedDecoder['decode']>[0],
  ): { subarray(): Uint8Array }[] {
    try {
      return [...decoder.decode(data)]
    } catch {
      this.#events.drop('peer-bad-frame', `a frame that is empty or longer than ${maxMessageBytes} bytes`)
      return []
    }
  }

  #checkGreeting(stream: Stream, frame: Uint8Array): void {
    let theirs: unknown
    try {
      theirs = JSON.parse(new TextDecoder().decode(frame.subarray(0, maxGreetingBytes)))
    } catch {
      this.#events.drop('peer-no-greeting', 'its first frame is not a greeting')
      return
    }
    const mismatch = describeMismatch(this.#identity, theirs)
    if (mismatch) {
      this.#events.drop('peer-other-network', mismatch)
    } else if (!this.#stream) {
      this.#stream = stream
      this.#resolveGreeting()
      this.#events.greeted()
    }
  }
}
