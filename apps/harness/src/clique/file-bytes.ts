import { createReadStream } from 'node:fs'
import { createGunzip } from 'node:zlib'
import { QuorateError } from '@quorate/engine-api/basics'
import { fileError } from '../cli/files.js'

/** Deflate expands at most a thousandfold, so this also bounds what one step holds in memory. */
const maxStepBytes = 32 << 10
const chunkBytes = 256 << 10

/** zlib drops the output of the step in which it fails, so a step stays small beside what came before it. */
function stepBytes(fed: number): number {
  return Math.min(maxStepBytes, 64 + Math.floor(fed / 8))
}

async function* readRaw(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* path === '-' ? process.stdin : createReadStream(path, { highWaterMark: chunkBytes })
  } catch (error) {
    throw fileError('read', path, error)
  }
}

/** A piped stream drops what it has buffered when it fails, and the last good block with it. This keeps it. */
async function* gunzip(path: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const stream = createGunzip({ chunkSize: chunkBytes })
  const output: Uint8Array[] = []
  let failure: NodeJS.ErrnoException | undefined
  let wake = (): void => {}
  let fed = 0
  stream.on('data', (chunk: Uint8Array) => output.push(chunk))
  stream.on('error', (error) => {
    failure = error
  })
  const closed = new Promise<void>((resolve) => stream.on('close', resolve)).then(() => wake())
  try {
    for await (const chunk of chunks) {
      for (let rest = chunk; rest.length > 0 && stream.bytesWritten === fed && !failure; ) {
        const step = rest.subarray(0, stepBytes(fed))
        rest = rest.subarray(step.length)
        fed += step.length
        await new Promise<void>((resolve) => {
          wake = resolve
          stream.write(step, () => resolve())
        })
        yield* output.splice(0)
      }
      if (failure || stream.bytesWritten < fed) break
    }
    stream.end()
    await closed
    yield* output
  } finally {
    stream.destroy()
  }
  if (failure?.code === 'Z_BUF_ERROR') {
    throw new QuorateError('cut-gzip', `${path} at offset ${fed}: the gzip data is cut short`)
  }
  // zlib stops without a word at a zero byte where the next member should begin.
  if (failure || stream.bytesWritten < fed) {
    const cause = failure?.message ?? 'more follows its last member'
    throw new QuorateError(
      'corrupt-gzip',
      `${path} at or soon after offset ${stream.bytesWritten}: the gzip data is corrupt (${cause})`,
    )
  }
}

/** The first chunk of a stream, and the whole stream again. */
export async function peek<C>(
  chunks: AsyncGenerator<C>,
): Promise<[first: C | undefined, all: AsyncGenerator<C>]> {
  const first = await chunks.next()
  async function* all(): AsyncGenerator<C> {
    try {
      if (first.done) return
      yield first.value
      yield* chunks
    } finally {
      await chunks.return(undefined)
    }
  }
  return [first.done ? undefined : first.value, all()]
}

/** A file's content in chunks, through gzip if it starts as gzip does. `-` is standard input. */
export async function openBytes(
  path: string,
): Promise<{ gzipped: boolean; chunks: AsyncGenerator<Uint8Array> }> {
  const [first, chunks] = await peek(readRaw(path))
  const gzipped = first?.[0] === 0x1f
  return { gzipped, chunks: gzipped ? gunzip(path, chunks) : chunks }
}

/** Throws `corrupt-gzip` if the file fails its checksum, which comes only at the end of a member. */
export async function checkGzip(path: string): Promise<void> {
  const { gzipped, chunks } = await openBytes(path)
  try {
    for await (const _chunk of chunks) if (!gzipped) return
  } catch (error) {
    if ((error as QuorateError).code === 'corrupt-gzip') throw error
  }
}
