// A message between nodes is one byte for its kind, then a body. Lists are those of `packList`.
import { concatBytes } from '@noble/hashes/utils.js'
import { decodeUint64, encodeUint64, fromId, type Id, packList, toId, unpackList } from '../basics/index.js'

/** A block by height and id. */
export interface Point {
  readonly height: bigint
  readonly id: Id
}

/** A message as it travels, with an engine's bytes still undecoded. */
export type Frame =
  | { readonly kind: 'engine'; readonly bytes: Uint8Array }
  | { readonly kind: 'transactions'; readonly transactions: readonly Uint8Array[] }
  /** `weight` changes when the head gains a boost. Only its low 64 bits travel. */
  | { readonly kind: 'status'; readonly head: Point; readonly weight: bigint }
  /** Asks for the branch to `target`, or else to the peer's head, after the first of `known` that it holds. */
  | { readonly kind: 'get-blocks'; readonly target: Id; readonly known: readonly Point[] }
  /** For each block in turn: its blob if it has one, the block, then its boosts' proofs. */
  | { readonly kind: 'blocks'; readonly more: boolean; readonly items: readonly Uint8Array[] }
  | { readonly kind: 'get-blob'; readonly id: Id }

const kinds = ['engine', 'transactions', 'status', 'get-blocks', 'blocks', 'get-blob'] as const
const maxIdBytes = 64
const maxPoints = 128
/** The most transactions, or blocks with their blobs and proofs, in one message. */
export const maxFrameItems = 8192

function encodePoint({ height, id }: Point): Uint8Array {
  return concatBytes(encodeUint64(height), fromId(id))
}

function decodeId(bytes: Uint8Array | undefined): Id | undefined {
  return bytes && bytes.length <= maxIdBytes ? toId(bytes) : undefined
}

function decodePoint(bytes: Uint8Array): Point | undefined {
  const height = decodeUint64(bytes.subarray(0, 8))
  const id = decodeId(bytes.subarray(8))
  return height === undefined || !id ? undefined : { height, id }
}

function encodeBody(frame: Frame): Uint8Array {
  switch (frame.kind) {
    case 'engine':
      return frame.bytes
    case 'transactions':
      return packList(frame.transactions)
    case 'status':
      return concatBytes(encodeUint64(frame.weight), encodePoint(frame.head))
    case 'get-blocks':
      return packList([fromId(frame.target), ...frame.known.map(encodePoint)])
    case 'blocks':
      return concatBytes(Uint8Array.of(Number(frame.more)), packList(frame.items))
    case 'get-blob':
      return fromId(frame.id)
  }
}

/** The bytes of a message between nodes. */
export function encodeFrame(frame: Frame): Uint8Array {
  return concatBytes(Uint8Array.of(kinds.indexOf(frame.kind)), encodeBody(frame))
}

/** Reads `encodeFrame`, or gives `undefined`. The result shares memory with `bytes`. */
export function decodeFrame(bytes: Uint8Array): Frame | undefined {
  const kind = kinds[bytes[0] ?? -1]
  const body = bytes.subarray(1)
  switch (kind) {
    case 'engine':
      return { kind, bytes: body }
    case 'transactions': {
      const transactions = unpackList(body, maxFrameItems)
      return transactions && { kind, transactions }
    }
    case 'status': {
      const weight = decodeUint64(body.subarray(0, 8))
      const head = decodePoint(body.subarray(8))
      return head && weight !== undefined ? { kind, head, weight } : undefined
    }
    case 'get-blocks': {
      const [first, ...rest] = unpackList(body, 1 + maxPoints) ?? []
      const target = decodeId(first)
      const known = rest.map(decodePoint)
      return target && known.every((point) => point !== undefined) ? { kind, target, known } : undefined
    }
    case 'blocks': {
      const items = unpackList(body.subarray(1), maxFrameItems)
      return items && (body[0] === 0 || body[0] === 1) ? { kind, more: body[0] === 1, items } : undefined
    }
    case 'get-blob': {
      const id = decodeId(body)
      return id && { kind, id }
    }
    default:
      return undefined
  }
}
