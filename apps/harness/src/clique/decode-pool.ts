import { clique } from '@quorate/clique'
import { present } from '@quorate/engine-api/basics'
import { type Decoded, type DecoderSetup, decodeAll } from './decode-task.js'
import type { ChainItem } from './items.js'

/** A batch with the engine's answer for each item. */
export type DecodedBatch = readonly [items: readonly ChainItem[], decoded: readonly Decoded[]]

/** Below this many headers, starting threads takes longer than decoding them. */
const worthThreads = { fast: 3000, portable: 200, modelled: 3000 }
const maxOpeningBytes = 16 << 20
const tasksPerThread = 3

/** Reads ahead, and holds back a reader's error until the blocks before it have been handed on. */
class Lookahead {
  readonly #batches: AsyncGenerator<ChainItem[]>
  #failure: { readonly error: unknown } | undefined

  constructor(batches: AsyncGenerator<ChainItem[]>) {
    this.#batches = batches
  }

  async next(): Promise<ChainItem[] | undefined> {
    try {
      const { done, value } = await this.#batches.next()
      return done ? undefined : value
    } catch (error) {
      this.#failure = { error }
      return undefined
    }
  }

  raise(): void {
    if (this.#failure) throw this.#failure.error
  }
}

async function* onThreads(
  next: () => Promise<ChainItem[] | undefined>,
  setup: DecoderSetup,
  threads: number,
): AsyncGenerator<DecodedBatch> {
  const { Tinypool } = await import('tinypool')
  const pool = new Tinypool({
    filename: import.meta.resolve('#decode-worker'),
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: tasksPerThread,
    useAtomics: false,
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  })
  const queue: Promise<DecodedBatch>[] = []
  try {
    for (let items = await next(); items || queue.length > 0; items &&= await next()) {
      if (items) {
        const batch = items
        const task = pool
          .run({ setup, messages: batch.map(({ bytes }) => bytes) })
          .then((decoded): DecodedBatch => [batch, decoded])
        // Its failure is raised when its turn comes, or not at all if the audit ends first.
        task.catch(() => {})
        queue.push(task)
      }
      if (!items || queue.length >= 2 * tasksPerThread * threads) yield await present(queue.shift())
    }
  } finally {
    await pool.destroy()
  }
}

/** Runs the engine's `decode` over the input, in order, on worker threads if there is enough of it. */
export async function* decodeBatches(
  batches: AsyncGenerator<ChainItem[]>,
  setup: DecoderSetup,
  threads: number,
): AsyncGenerator<DecodedBatch> {
  const input = new Lookahead(batches)
  const opening: ChainItem[][] = []
  let [count, bytes] = [0, 0]
  while (count < worthThreads[setup.crypto] && bytes < maxOpeningBytes) {
    const items = await input.next()
    if (!items) break
    opening.push(items)
    count += items.length
    for (const item of items) bytes += item.bytes.length
  }
  const next = async (): Promise<ChainItem[] | undefined> => opening.shift() ?? input.next()
  if (threads > 1 && (count >= worthThreads[setup.crypto] || bytes >= maxOpeningBytes))
    yield* onThreads(next, setup, threads)
  else {
    const engine = await clique.create(setup.settings, setup)
    for (let items = await next(); items; items = await next())
      yield [
        items,
        decodeAll(
          engine,
          items.map((item) => item.bytes),
        ),
      ]
  }
  input.raise()
}
