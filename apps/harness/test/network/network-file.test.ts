import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { openJournal } from '@quorate/engine-api/journal'
import { expect, test } from 'vitest'
import { engineNames } from '../../src/engines.js'
import { parseAddress } from '../../src/network/address.js'
import { createNetwork, joinNetwork } from '../../src/network/create.js'
import { settingsDigest } from '../../src/network/identity.js'
import { loadAllKeys, loadNetwork } from '../../src/network/load.js'
import { peerIdOf } from '../../src/network/peer-id.js'
import { peerKeyFrom } from '../../src/network/peer-key.js'
import { quorate, scratch } from '../quorate.js'

const plan = { engine: 'clique', stakes: [1n, 1n], port: 17_330, blockMs: 2000 }
const contentsOf = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))])

test.each(engineNames)(
  'init writes a %s network whose secrets are private and whose journals fit',
  async (engine) => {
    const folder = scratch()
    const { nodes, genesis } = (
      await quorate(['init', '--engine', engine, '--nodes', '3', '--json', folder])
    ).json()
    const network = await loadNetwork(folder)
    const signers = (await loadAllKeys(network)).map((keys) => network.engine.identify(keys))
    expect(signers).toEqual(nodes.map(({ signer }) => signer))
    expect(new Set(signers).size).toBe(3)
    const secrets = readdirSync(folder).filter((name) => /-\d\./.test(name))
    expect(secrets.map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual(Array(12).fill(0o600))
    const journal = openJournal(join(folder, 'signing-2.bin'))
    journal.close()
    expect(journal.identity).toEqual({ network: genesis, signer: signers[2] })
  },
)

test('init replaces nothing, and a failure leaves nothing', async () => {
  const folder = scratch()
  writeFileSync(join(folder, 'signing-1.bin'), 'precious')
  const before = contentsOf(folder)
  await expect(createNetwork(folder, plan)).rejects.toThrow(/signing-1.bin: file already exists/)
  expect(contentsOf(folder)).toEqual(before)
  await expect(createNetwork(join(folder, 'new'), { ...plan, settings: { perod: 1 } })).rejects.toThrow(
    /perod/,
  )
  expect(existsSync(join(folder, 'new'))).toBe(false)
})

test('a newcomer gets a fresh key and journal, and an existing journal is never replaced', async () => {
  const folder = scratch()
  const { signers } = await createNetwork(folder, plan)
  const network = await loadNetwork(folder)
  const { signer, files } = await joinNetwork(network, 2)
  expect(signers).not.toContain(signer)
  expect(files).toHaveLength(4)
  await expect(joinNetwork(network, 1)).rejects.toThrow(/signing-1.bin: file already exists/)
})

test('modules named from the working folder are found from the network file', async () => {
  const example = (path) =>
    `./${relative('.', fileURLToPath(new URL(`../../../../examples/${path}`, import.meta.url)))}`
  const folder = join(scratch(), 'deeper')
  await createNetwork(folder, {
    ...plan,
    engine: example('toy-engine/index.js'),
    application: example('key-value/key-value.js'),
  })
  const { factory, application } = await loadNetwork(folder)
  expect(engineNames).not.toContain(factory.name)
  expect(application.query(application.genesis, 'kv_get', { key: 'a' })).toEqual({ value: null })
})

test.each([
  ['period: 2', 'period: two', /network.yaml:\d+:11: settings.period: expected a whole number/],
  ['period: 2', 'period: 2\n  colour: 1', /settings.colour: is not a known key; allowed: .*period/],
  [/timestamp: \d+/, 'timestamp: 5', /network.yaml:4:\d+: genesis: the settings give the genesis 0x/],
  ['engine: clique', 'engine: clicque', /network.yaml:3:9: engine: .*Built-in engines: clique/],
  ['version: 1', 'version: 2', /version: expected 1, got 2/],
  ['port: 17332', 'port: 70000', /peers\[1\].port: expected a whole number from 1 to 65535/],
  [
    'host: 127.0.0.1',
    'host: 127.0.0.1:80',
    /peers\[0\].host: expected an IP address or host name, with no port/,
  ],
  [/(id: \w+)(.*)id: \w+/s, '$1$2$1', /peers\[1\].id: is listed twice/],
])('a network file with %s changed to %j is refused with its place', async (before, after, message) => {
  const { path } = await createNetwork(scratch(), { ...plan, yaml: true })
  writeFileSync(path, readFileSync(path, 'utf8').replace(before, after))
  await expect(loadNetwork(path)).rejects.toThrow(message)
})

test('settings have one digest however they are spelled, and another once a value changes', () => {
  const key = 'ab'.repeat(20)
  expect(settingsDigest({ a: 1, b: [`0x${key}`] })).toBe(settingsDigest({ b: [key.toUpperCase()], a: '1' }))
  expect(settingsDigest({ a: 1 })).not.toBe(settingsDigest({ a: 2 }))
})

test('an address may leave out its host or its port', () => {
  const read = (text) => Object.values(parseAddress(text, { host: 'default', port: 1 }))
  expect(['a.example:2', '2', 'a.example', '[::1]:2', '::1'].map(read)).toEqual([
    ['a.example', 2],
    ['default', 2],
    ['a.example', 1],
    ['::1', 2],
    ['::1', 1],
  ])
  for (const text of ['a:65536', 'a:b', 'a/b']) expect(() => read(text)).toThrow(/expected HOST:PORT/)
})

test.each(['00', '7f', 'ff'])(
  'the peer id of a key of bytes %s is the one that libp2p gives it',
  async (byte) => {
    const secret = `${byte.repeat(32)}\n`
    expect(peerIdOf(secret)).toBe((await peerKeyFrom(secret)).publicKey.toString())
  },
)
