// Loaded into a node before it starts. Answers any message with the bytes in use after a full collection.
import { setImmediate as nextTurn } from 'node:timers/promises'

process.on('message', async () => {
  globalThis.gc?.()
  // Buffers are freed a moment after the objects that hold them.
  await nextTurn()
  globalThis.gc?.()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  process.send?.(heapUsed + arrayBuffers)
})
