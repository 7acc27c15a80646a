import { Recent, viewOf } from '@quorate/engine-api/basics'
import type { Group } from './backends/backend.js'

/** An acceptable encoding and its point. Equal bytes give the same object for as long as it is cached. */
export interface Decoded<P> {
  readonly bytes: Uint8Array
  readonly point: P
}

/** A caller's array, and what it held when it was decoded. */
interface Sighting<P> {
  readonly view: DataView
  readonly words: readonly number[]
  readonly decoded: Decoded<P>
}

function sight<P>(bytes: Uint8Array, decoded: Decoded<P>): Sighting<P> {
  const view = viewOf(bytes)
  const words: number[] = []
  for (let offset = 0; offset < bytes.length; offset += 4) words.push(view.getInt32(offset))
  return { view, words, decoded }
}

/** Compares by words, since this runs for every key of every certificate. */
function isUnchanged({ view, words }: Sighting<unknown>): boolean {
  for (let index = 0; index < words.length; index++)
    if (view.getInt32(4 * index) !== words[index]) return false
  return true
}

/** A string with a character per byte, to key a map by content. */
export function contentKey(bytes: Uint8Array): string {
  return Reflect.apply(String.fromCharCode, undefined, bytes)
}

/** The one gate from bytes to points, with a bounded memory of those that passed. */
export class Points<P> {
  readonly #group: Group<P>
  readonly #length: number
  readonly #byContent: Recent<string, Decoded<P>>
  /** Spares building a content key when a caller passes the same array again, as committees do. */
  readonly #byArray = new WeakMap<Uint8Array, Sighting<P>>()

  constructor(group: Group<P>, length: number, capacity: number) {
    this.#group = group
    this.#length = length
    this.#byContent = new Recent(capacity)
  }

  /** The point, unless the bytes are anything but a compressed point of the subgroup other than the identity. */
  decode(bytes: Uint8Array): Decoded<P> | undefined {
    // The top three bits say: compressed, identity, sign. The libraries differ on all but 10x.
    if (bytes.length !== this.#length || (bytes[0] as number) >> 6 !== 0b10) return undefined
    const seen = this.#byArray.get(bytes)
    if (seen !== undefined && isUnchanged(seen)) return seen.decoded
    try {
      const decoded = this.#byContent.remember(contentKey(bytes), () => this.#decodeAfresh(bytes))
      this.#byArray.set(bytes, sight(bytes, decoded))
      return decoded
    } catch {
      return undefined
    }
  }

  #decodeAfresh(bytes: Uint8Array): Decoded<P> {
    return { bytes: new Uint8Array(bytes), point: this.#group.decode(bytes) }
  }
}
