import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ClassicLevel } from 'classic-level'
import { onTestFinished } from 'vitest'
import { loadNetwork } from '../../src/network/load.js'
import { loadSetup } from '../../src/node/setup.js'
import { SigningJournal } from '../../src/node/signing-journal.js'
import { openStore } from '../../src/node/store.js'
import { scratch } from '../quorate.js'

export const samplePath = (...names) => join(fileURLToPath(new URL('samples', import.meta.url)), ...names)
export const sampleBytes = (...names) => new Uint8Array(readFileSync(samplePath(...names)))
export const sampleJson = (...names) => JSON.parse(readFileSync(samplePath(...names), 'utf8'))

/** A copy of node 0's folder, opened as `quorate node` opens it. `expected` is what its writer knew. */
export async function openSample(name) {
  const folder = scratch()
  cpSync(samplePath(name), folder, { recursive: true })
  // Git does not keep modes.
  for (const file of readdirSync(folder)) chmodSync(join(folder, file), 0o600)
  const network = await loadNetwork(folder)
  const setup = await loadSetup(network, { index: 0 })
  const { paths, validator } = setup
  const journal = new SigningJournal(paths.journal, {
    network: network.identity.genesis,
    signer: validator.signer,
  })
  onTestFinished(() => journal.release())
  return { name, folder, network, setup, journal, expected: sampleJson(name, 'expected.json') }
}

/** Puts a sample's records into a new LevelDB, with none of our code. */
export async function thawStore({ name, setup }, records = sampleJson(name, 'chain-0.json')) {
  const level = new ClassicLevel(setup.paths.chain, { valueEncoding: 'base64' })
  await level.batch(Object.entries(records).map(([key, value]) => ({ type: 'put', key, value })))
  await level.close()
}

/** Thaws a sample's store, and opens it for the length of the test. */
export async function openSampleStore(sample, records = undefined) {
  await thawStore(sample, records)
  const store = await openStore(sample.setup.paths.chain, sample.network.identity)
  onTestFinished(() => store.close())
  return store
}
