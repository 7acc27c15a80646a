import { equalBytes } from '../basics/index.js'
import type { Duty } from '../replica.js'

/** Bytes that were sent under a duty. */
export interface Signed {
  readonly duty: Duty
  readonly bytes: Uint8Array
}

/** What the records of a signing journal mean. */
export interface JournalContents {
  readonly saved: Map<string, Uint8Array>
  /** By rising position. */
  readonly sent: Signed[]
}

const savedPrefix = 'saved/'
const dutyPattern = /^duty\/([^/]*)\/(.*)$/s
const maxDutiesPerLane = 64

function dutyKey({ lane, position }: Duty): string {
  return `duty/${position.join('.')}/${lane}`
}

function comparePositions({ position: one }: Duty, { position: other }: Duty): number {
  const index = one.findIndex((part, at) => part !== other[at])
  const [left, right] = [one[index], other[index]]
  if (left === undefined || right === undefined) return one.length - other.length
  return left < right ? -1 : 1
}

/** Reads the records that a node wrote to its signing journal. */
export function readJournalRecords(records: ReadonlyMap<string, Uint8Array>): JournalContents {
  const contents: JournalContents = { saved: new Map(), sent: [] }
  for (const [key, bytes] of records) {
    const [, position, lane] = dutyPattern.exec(key) ?? []
    if (position !== undefined && lane !== undefined) {
      contents.sent.push({ duty: { lane, position: position.split('.').filter(Boolean).map(BigInt) }, bytes })
    } else if (key.startsWith(savedPrefix)) contents.saved.set(key.slice(savedPrefix.length), bytes)
  }
  contents.sent.sort((one, other) => comparePositions(one.duty, other.duty))
  return contents
}

/** Keeps a key from signing twice, by the rule of `Duty`. */
export class SigningJournal {
  readonly #lanes = new Map<string, Signed[]>()
  readonly #put: (key: string, value: Uint8Array | null) => void
  /** False while the operator has the journal. Nothing new can be recorded then. */
  held = true

  constructor(sent: readonly Signed[], put: (key: string, value: Uint8Array | null) => void) {
    for (const signed of sent)
      this.#lanes.set(signed.duty.lane, [...(this.#lanes.get(signed.duty.lane) ?? []), signed])
    this.#put = put
  }

  get sent(): Signed[] {
    return [...this.#lanes.values()].flat()
  }

  /** Records a replica's `save`, or gives the code of why it cannot. */
  save(key: string, value: Uint8Array | null): 'journal-released' | undefined {
    if (!this.held) return 'journal-released'
    this.#put(savedPrefix + key, value)
    return undefined
  }

  /** Records bytes about to be sent, or gives the code of why they must be withheld. */
  sign(signed: Signed): 'duty-broken' | 'journal-released' | undefined {
    const { duty, bytes } = signed
    const lane = this.#lanes.get(duty.lane) ?? []
    const newest = lane.at(-1)
    if (newest && comparePositions(duty, newest.duty) <= 0) {
      const earlier = lane.find((other) => comparePositions(duty, other.duty) === 0)
      return earlier && equalBytes(earlier.bytes, bytes) ? undefined : 'duty-broken'
    }
    if (!this.held) return 'journal-released'
    const sameStage = newest?.duty.position[0] === duty.position[0]
    const dropped = lane.splice(0, sameStage ? lane.length + 1 - maxDutiesPerLane : lane.length)
    for (const old of dropped) this.#put(dutyKey(old.duty), null)
    this.#put(dutyKey(duty), bytes)
    this.#lanes.set(duty.lane, [...lane, signed])
    return undefined
  }
}
