// The chain records of a node. Only the head's chain is stored, by height; docs/formats.md lists the keys.
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import {
  decodeUint64,
  encodeUint64,
  fromId,
  type Id,
  oncePer,
  packList,
  QuorateError,
  toId,
  unpackList,
  viewOf,
} from '../basics/index.js'
import type { Receipt } from '../chain/ledger.js'
import type { Header } from '../chain/model.js'

/** Reads a chain record. */
export type Read = (key: string) => Uint8Array | undefined

/** What a peer needs to import a block and give it its weight. */
export interface Bundle {
  readonly blob?: Uint8Array
  readonly block: Uint8Array
  readonly proofs: readonly Uint8Array[]
}

/** The anchor as a restart finds it. */
export interface Snapshot {
  readonly entry: Uint8Array
  readonly application: Uint8Array
  readonly total: bigint
}

/** Why a node stopped for good. */
export interface Halt {
  readonly detail: string
  readonly evidence: readonly Uint8Array[]
}

const layoutVersion = 1n
const receiptBytes = 40

/** Simulated nodes share their lists of transactions, and through this their records too. */
const encodeReceipts = oncePer((receipts: readonly Receipt[]): Uint8Array => {
  const record = new Uint8Array(receipts.length * receiptBytes)
  const view = viewOf(record)
  for (const [index, { id, expiresAtMs }] of receipts.entries()) {
    view.setBigUint64(index * receiptBytes, BigInt(expiresAtMs))
    record.set(fromId(id), index * receiptBytes + 8)
  }
  return record
})

/** The error for a store that does not hold what this node wrote. */
export function corruptStore(cause: string): QuorateError {
  return new QuorateError(
    'store-corrupt',
    `the chain store is damaged: ${cause}. Delete it, but never the signing journal, and the node will sync again`,
  )
}

function sound<V>(value: V | undefined, key: string): V {
  if (value === undefined) throw corruptStore(`record ${key} is missing or malformed`)
  return value
}

/** A bundle's messages in the order in which they travel. */
export function bundleItems({ blob, block, proofs }: Bundle): Uint8Array[] {
  return [...(blob ? [blob] : []), block, ...proofs]
}

/** Reads a node's chain records. */
class StoreReader {
  readonly #read: Read

  constructor(read: Read) {
    this.#read = read
    const version = read('layout')
    if (version && decodeUint64(version) !== layoutVersion) {
      throw new QuorateError(
        'store-version',
        `the chain store has layout ${decodeUint64(version)}; this release reads layout ${layoutVersion}`,
      )
    }
  }

  /** The heights of the head and the anchor, or `undefined` for a new store. */
  tips(): { head: bigint; anchor: bigint } | undefined {
    const [head, anchor] = this.#list('tips')?.map(decodeUint64) ?? []
    return head === undefined ? undefined : { head, anchor: sound(anchor, 'tips') }
  }

  header(height: bigint): Pick<Header, 'id' | 'timeMs'> | undefined {
    const record = this.#read(`header/${height}`)
    return record && { id: toId(record.subarray(8)), timeMs: Number(decodeUint64(record.subarray(0, 8))) }
  }

  heightOf(id: Id): bigint | undefined {
    return decodeUint64(this.#read(`height/${id}`))
  }

  block(height: bigint): Uint8Array | undefined {
    return this.#read(`block/${height}`)
  }

  blob(height: bigint): Uint8Array | undefined {
    return this.#read(`blob/${height}`)
  }

  bundle(height: bigint): Bundle {
    const block = sound(this.block(height), `block/${height}`)
    return { blob: this.blob(height), block, proofs: this.#list(`proofs/${height}`) ?? [] }
  }

  receipts(height: bigint): Receipt[] {
    const record = this.#read(`receipts/${height}`) ?? new Uint8Array()
    const view = viewOf(record)
    return Array.from({ length: record.length / receiptBytes }, (_, index) => ({
      expiresAtMs: Number(view.getBigUint64(index * receiptBytes)),
      id: toId(record.subarray(index * receiptBytes + 8, (index + 1) * receiptBytes)),
    }))
  }

  snapshot(): Snapshot | undefined {
    const [entry, application, total] = this.#list('snapshot') ?? []
    return (
      entry && {
        entry,
        application: sound(application, 'snapshot'),
        total: BigInt(new TextDecoder().decode(sound(total, 'snapshot'))),
      }
    )
  }

  halt(): Halt | undefined {
    const [detail, ...evidence] = this.#list('halt') ?? []
    return detail && { detail: new TextDecoder().decode(detail), evidence }
  }

  #list(key: string): Uint8Array[] | undefined {
    const record = this.#read(key)
    return record && sound(unpackList(record, record.length), key)
  }
}

/** Reads and writes a node's chain records. */
export class Store extends StoreReader {
  readonly #put: (key: string, value: Uint8Array | null) => void

  constructor(read: Read, put: (key: string, value: Uint8Array | null) => void) {
    super(read)
    this.#put = put
    if (!read('layout')) put('layout', encodeUint64(layoutVersion))
  }

  putTips(head: bigint, anchor: bigint): void {
    this.#put('tips', packList([encodeUint64(head), encodeUint64(anchor)]))
  }

  putBlock(
    { id, height, timeMs }: Header,
    { blob, block, proofs }: Bundle,
    receipts: readonly Receipt[],
  ): void {
    this.#put(`header/${height}`, concatBytes(encodeUint64(timeMs), fromId(id)))
    this.#put(`height/${id}`, encodeUint64(height))
    this.#put(`block/${height}`, block)
    if (blob) this.#put(`blob/${height}`, blob)
    if (proofs.length > 0) this.putProofs(height, proofs)
    if (receipts.length > 0) this.#put(`receipts/${height}`, encodeReceipts(receipts))
  }

  putProofs(height: bigint, proofs: readonly Uint8Array[]): void {
    this.#put(`proofs/${height}`, packList(proofs))
  }

  deleteBlock({ id, height }: Header): void {
    this.#put(`height/${id}`, null)
    for (const kind of ['header', 'block', 'blob', 'proofs', 'receipts']) this.#put(`${kind}/${height}`, null)
  }

  putSnapshot({ entry, application, total }: Snapshot): void {
    this.#put('snapshot', packList([entry, application, utf8ToBytes(total.toString())]))
  }

  putHalt({ detail, evidence }: Halt): void {
    this.#put('halt', packList([utf8ToBytes(detail), ...evidence]))
  }
}

/** Whether a record is among those that fix a chain's payloads: its blocks' ids, and its blobs. */
export function fixesPayloads(key: string): boolean {
  return key.startsWith('header/') || key.startsWith('blob/')
}

/** A stored chain as its engine's messages, in the order that `verifyChain` takes. */
export function* exportChain(read: Read): Iterable<Uint8Array> {
  const store = new StoreReader(read)
  const head = store.tips()?.head ?? 0n
  for (let height = 1n; height <= head; height++) yield* bundleItems(store.bundle(height))
}
