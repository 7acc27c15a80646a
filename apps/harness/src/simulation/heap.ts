import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

/** A smaller heap is not worth a pause. */
const smallHeapBytes = 40 * 2 ** 20
/** How far the heap may grow past what is live. */
const growth = 1.125
/** How many bytes of new buffers may gather before the young generation is collected. */
const youngBufferBytes = 8 * 2 ** 20
/** The most of a run's time that full collections may take. */
const pauseShare = 1 / 8

function bufferBytes(): number {
  return getHeapStatistics().external_memory
}

/** All that is allocated, but for the young generation, which has a fixed size. */
function usedBytes(): number {
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => space_name !== 'new_space')
  return spaces.reduce((total, space) => total + space.space_used_size, bufferBytes())
}

/**
 * Returns a function that collects garbage if enough has gathered. Left alone, V8 lets the heap grow to four
 * times what is live, with 64 MB of dead buffers on top, and a long simulation reaches both.
 */
export function garbageCollector(): () => void {
  setFlagsFromString('--expose-gc')
  // Otherwise buffers still count as used when a collection returns.
  setFlagsFromString('--no-concurrent-array-buffer-sweeping')
  const collect: (options?: { type: 'minor' }) => void = runInNewContext('gc')
  let youngLimit = youngBufferBytes
  let limit = smallHeapBytes
  let dueMs = performance.now()
  return () => {
    if (bufferBytes() > youngLimit) {
      collect({ type: 'minor' })
      youngLimit = bufferBytes() + youngBufferBytes
    }
    const startMs = performance.now()
    if (startMs < dueMs || usedBytes() < limit) return
    collect()
    youngLimit = bufferBytes() + youngBufferBytes
    limit = Math.max(smallHeapBytes, growth * usedBytes())
    dueMs += (performance.now() - startMs) / pauseShare
  }
}
