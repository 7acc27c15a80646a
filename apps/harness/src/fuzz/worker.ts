// What the fuzzer's threads run. Each export is a task.
import type { Crypto } from '@quorate/engine-api'
import { loadEngine } from '../engines.js'
import { type Counterexample, shrink } from './shrink.js'
import { player, trySeed } from './trial.js'

export async function search(task: {
  engine: string
  seed: number
  crypto: Crypto
}): Promise<Counterexample | undefined> {
  return trySeed(await loadEngine(task.engine), task.seed, task.crypto).catch((error: Error) => {
    throw new Error(`seed ${task.seed}: ${error.message}`, { cause: error })
  })
}

export async function simplify(task: { engine: string; found: Counterexample }): Promise<Counterexample> {
  return shrink(task.found, player(await loadEngine(task.engine)))
}
