// An engine's `decode`, `apply` and `verify` are pure, so simulated nodes can compute each result once.
import {
  accept,
  type Check,
  digestId,
  equalBytes,
  type Id,
  present,
  Recent,
  type Verdict,
} from '../../basics/index.js'
import { type Application, orderedLog } from '../../chain/application.js'
import type { Entry, Payload, Types } from '../../chain/model.js'
import type { Transaction } from '../../chain/transaction.js'
import type { ConsensusEngine } from '../../engine.js'
import { type Codec, createCodec, frameOf, type Message } from '../../node/codec.js'
import { maxMessageBytes } from '../../node/limits.js'
import { decodeFrame } from '../../node/messages.js'

/** An engine, its codec and the built-in application, which remember their answers. */
export interface Shared<T extends Types> {
  readonly engine: ConsensusEngine<T>
  readonly codec: Codec<T>
  readonly application: Application<Id>
  /** Forgets what was not used since the last call. */
  age(): void
}

/** A check, with its answer once there is one. */
interface Question {
  readonly check: Check
  answer: boolean | undefined
}

/** Past this many new bytes the caches age early, so that a burst of blocks is not held until their time is up. */
const generationBytes = 2 * 2 ** 20

/** Makes caches that age together. */
class Caches {
  readonly #all: { age(): void }[] = []
  #bytes = 0

  create<K, V>(): Recent<K, V> {
    const cache = new Recent<K, V>(Number.POSITIVE_INFINITY)
    this.#all.push(cache)
    return cache
  }

  byIdentity<K, V>(compute: (key: K) => V): (key: K) => V {
    const cache = this.create<K, V>()
    return (key) => cache.get(key) ?? cache.remember(key, () => compute(key))
  }

  /** Like `byIdentity`, for keys that may be large. */
  byBytes<V>(compute: (bytes: Uint8Array) => V): (bytes: Uint8Array) => V {
    return this.byIdentity((bytes: Uint8Array) => {
      if (this.#bytes > generationBytes) this.age()
      this.#bytes += bytes.length
      return compute(bytes)
    })
  }

  /** Tries the identity of the bytes first, which nearly always spares the hash. */
  byContent<V>(compute: (bytes: Uint8Array) => V): (bytes: Uint8Array) => V {
    const cache = this.create<Id, V>()
    return this.byBytes((bytes) => cache.remember(digestId(bytes), () => compute(bytes)))
  }

  age(): void {
    this.#bytes = 0
    for (const cache of this.#all) cache.age()
  }
}

/** Sorts signatures into buckets, far more cheaply than a digest would. A collision costs one comparison. */
function bucketOf(signature: Uint8Array): number {
  let bucket = 0
  for (const byte of signature) bucket = (Math.imul(bucket, 31) + byte) & 0x3fffffff
  return bucket
}

function isSameCheck(left: Check, right: Check): boolean {
  if (left === right) return true
  if (left.scheme !== right.scheme || left.keys.length !== right.keys.length) return false
  for (let index = 0; index < left.keys.length; index++) {
    if (!equalBytes(left.keys[index] as Uint8Array, right.keys[index] as Uint8Array)) return false
  }
  return equalBytes(left.signature, right.signature) && equalBytes(left.message, right.message)
}

/** Answers each distinct check once, and puts all that are open anywhere on the network in one batch. */
class Answers<T extends Types> {
  readonly #engine: ConsensusEngine<T>
  readonly #bySignature: (signature: Uint8Array) => Question[]
  #open: Question[] = []

  constructor(engine: ConsensusEngine<T>, caches: Caches) {
    this.#engine = engine
    const buckets = caches.create<number, Question[]>()
    this.#bySignature = caches.byIdentity((signature) => buckets.remember(bucketOf(signature), () => []))
  }

  ask(check: Check): Question {
    const questions = this.#bySignature(check.signature)
    for (const question of questions) if (isSameCheck(question.check, check)) return question
    const question = { check, answer: undefined }
    questions.push(question)
    this.#open.push(question)
    return question
  }

  verify(checks: readonly Check[]): boolean[] {
    const questions = checks.map((check) => this.ask(check))
    if (questions.some(({ answer }) => answer === undefined)) {
      const batch = this.#open
      const answers = this.#engine.verify(batch.map(({ check }) => check))
      this.#open = []
      for (const [index, question] of batch.entries()) question.answer = answers[index] === true
    }
    return questions.map(({ answer }) => present(answer))
  }
}

/** However a message arrives, every node gets the same item, whose bytes lie within its frame. So they are held once. */
function shareCodec<T extends Types>(plain: Codec<T>, caches: Caches): Codec<T> {
  const item = caches.byContent((bytes) => {
    const frame = frameOf({ bytes })
    const read = plain.item(frame.subarray(frame.length - bytes.length))
    if (read.ok) read.value.frame = frame
    return read
  })
  const open = caches.byBytes((bytes): Verdict<Message<T>> => {
    const frame = bytes.length <= maxMessageBytes ? decodeFrame(bytes) : undefined
    if (frame?.kind !== 'engine') return plain.open(bytes)
    const read = item(frame.bytes)
    return read.ok ? accept({ kind: 'engine', item: read.value }) : read
  })
  return {
    ...plain,
    open,
    item,
    transactions: caches.byIdentity((payload: Payload) => plain.transactions(payload)),
  }
}

/** Only the built-in application is known to be pure. Any other runs on each node, where a fault in that shows. */
function shareLog(caches: Caches): Application<Id> {
  const digestsAfter = caches.byIdentity((_transactions: readonly Transaction[]) => new Map<Id, Id>())
  return {
    ...orderedLog,
    apply(digest, work) {
      const digests = digestsAfter(work.transactions)
      const next = digests.get(digest) ?? orderedLog.apply(digest, work)
      digests.set(digest, next)
      return next
    },
  }
}

/** Wraps an engine so that any number of nodes can use it for the cost of one. No answer changes. */
export function share<T extends Types>(inner: ConsensusEngine<T>): Shared<T> {
  const caches = new Caches()
  const answers = new Answers(inner, caches)
  const entriesOf = caches.byIdentity((_block: T['block']) => new Map<Id, Verdict<Entry<T>>>())
  const waiting = caches.create<Id, Transaction>()
  const keep = (transaction: Transaction): Transaction => waiting.remember(transaction.id, () => transaction)
  const engine: ConsensusEngine<T> = {
    genesis: inner.genesis,
    crypto: inner.crypto,
    blockMs: inner.blockMs,
    settlementWeight: inner.settlementWeight,
    decode: caches.byContent((bytes) => inner.decode(bytes)),
    apply(parent, block) {
      const entries = entriesOf(block)
      const verdict = entries.get(parent.header.id) ?? inner.apply(parent, block)
      entries.set(parent.header.id, verdict)
      return verdict
    },
    screen(note, chain, nowMs) {
      const verdict = inner.screen(note, chain, nowMs)
      if (verdict.ok) for (const check of verdict.unverified) answers.ask(check)
      return verdict
    },
    verify: (checks) => answers.verify(checks),
    breakTie: inner.breakTie.bind(inner),
    snapshot: inner.snapshot.bind(inner),
    restore: inner.restore.bind(inner),
    identify: inner.identify.bind(inner),
    start: inner.start.bind(inner),
    parseCommand: inner.parseCommand.bind(inner),
    query: inner.query.bind(inner),
    describe: inner.describe.bind(inner),
  }
  return {
    engine,
    codec: shareCodec(createCodec({ ...engine, decode: inner.decode.bind(inner) }, keep), caches),
    application: shareLog(caches),
    age: () => caches.age(),
  }
}
