import { QuorateError } from '@quorate/engine-api/basics'
import { Allowance } from '../allowance.js'

/** For all callers together: behind loopback or a proxy they share one address. */
const callsPerSecond = 100_000
const bytesPerSecond = 128 << 20
const maxHeldBytes = 256 << 20
const maxResultBytes = 32 << 20
/** What a call holds besides its text, so that tiny calls cannot queue without end. */
const callBytes = 1024

/** What one request takes from the budget. A refusal is thrown before the work that it spares. */
export interface Account {
  admitCalls(count: number): void
  admitBytes(length: number): void
  /** Refuses to start a call whose result there is no room for. */
  requireRoom(): void
  /** Counts a result, which may pass a limit: its length was not known before. */
  addResult(length: number): void
  /** Gives back the memory of the request and its results. */
  close(): void
}

function overRate({ perSecond }: Allowance, unit: string): QuorateError {
  return new QuorateError('rate-limited', `a node serves ${perSecond} ${unit} a second; try again later`)
}

/** Bounds the rate of RPC, and the memory of the requests and replies that are under way. */
export class Budget {
  readonly #now: () => number
  readonly #calls: Allowance
  readonly #bytes: Allowance
  #heldBytes = 0

  constructor(now: () => number) {
    this.#now = now
    this.#calls = new Allowance(callsPerSecond, now())
    this.#bytes = new Allowance(bytesPerSecond, now())
  }

  open(): Account {
    let heldBytes = 0
    let resultBytes = 0
    const hold = (length: number): void => {
      heldBytes += length
      this.#heldBytes += length
    }
    const admit = (allowance: Allowance, unit: string, amount: number, length: number): void => {
      this.#requireMemory(length)
      if (!allowance.take(amount, this.#now())) throw overRate(allowance, unit)
      hold(length)
    }
    return {
      admitCalls: (count) => admit(this.#calls, 'calls', count, count * callBytes),
      admitBytes: (length) => admit(this.#bytes, 'bytes', length, length),
      requireRoom: () => {
        if (resultBytes > maxResultBytes) {
          const message = `the results before this call pass ${maxResultBytes} bytes; send it in another batch`
          throw new QuorateError('reply-too-large', message)
        }
        admit(this.#bytes, 'bytes', 0, 0)
      },
      addResult: (length) => {
        resultBytes += length
        hold(length)
        this.#bytes.spend(length, this.#now())
      },
      close: () => hold(-heldBytes),
    }
  }

  #requireMemory(length: number): void {
    if (this.#heldBytes + length <= maxHeldBytes) return
    throw new QuorateError(
      'busy',
      `requests and replies under way hold ${maxHeldBytes} bytes; try again later`,
    )
  }
}
