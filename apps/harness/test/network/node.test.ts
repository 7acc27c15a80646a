import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadNetwork } from '../../src/network/load.js'
import { quorate } from '../quorate.js'
import { agreeAt, createCluster, until } from './cluster.js'
import { dialAs } from './rogue-peer.js'

const failure = (message) => ({ code: 2, stderr: expect.stringMatching(message) })

test('a node refuses a journal that is in use or missing, an open token, and a store of other settings', async () => {
  const net = await createCluster('clique', { nodes: 1 })
  const inFolder = (name) => join(net.folder, name)
  const again = (...args) => quorate(['node', net.folder, '--index', '0', ...args])
  const node = await net.start(0)
  expect(await again()).toMatchObject(failure(/signing-0.bin is in use by another process/))
  expect(await again('--follow')).toMatchObject(failure(/chain-0 is in use by another process/))
  expect(
    await quorate(['node', net.folder, '--index', '1', '--follow', '--listen', node.listen]),
  ).toMatchObject(failure(/cannot listen for peers on .*EADDRINUSE/))
  expect(await node.stop()).toBe(0)

  renameSync(inFolder('signing-0.bin'), inFolder('moved'))
  expect(await again()).toMatchObject(failure(/signing-0.bin does not exist/))
  expect(existsSync(inFolder('signing-0.bin'))).toBe(false)
  writeFileSync(net.path, JSON.stringify({ ...net.file, settings: { ...net.file.settings, epoch: 77 } }))
  expect(await again('--follow')).toMatchObject(failure(/holds a chain of a network with other settings/))
  chmodSync(inFolder('rpc-0.token'), 0o644)
  expect(await again('--follow')).toMatchObject(failure(/chmod 600/))
})

test('a full disk stops a node cleanly, and after that and torn writes it keeps its final blocks', async () => {
  const net = await createCluster('admission', { nodes: 1, blockMs: 50 })
  const full = await net.start(0, ['--log-level', 'debug'], {
    prefix: ['sh', '-c', 'ulimit -f 40; exec "$@"', 'sh'],
  })
  expect(await full.closed).toBe(2)
  expect(full.stderr()).toMatch(/\nerror: cannot write the (chain|signing journal): .*too large.*\n$/i)

  const store = join(net.folder, 'chain-0')
  const levelLog = readdirSync(store).find((name) => name.endsWith('.log'))
  for (const file of [join(store, levelLog), join(net.folder, 'signing-0.bin')])
    appendFileSync(file, Buffer.alloc(23, 0xa7))
  const { height, id } = full.logs('final').at(-1)
  const node = await net.start(0)
  expect(node.height).toBeGreaterThanOrEqual(Number(height))
  expect((await agreeAt([node], Number(height))).id).toBe(id)
  await agreeAt([node], node.height + 2)
  await node.stop()

  const chain = join(net.folder, 'chain.bin')
  expect(await quorate(['export', net.folder, chain])).toMatchObject({ code: 0 })
  expect(await quorate(['export', net.folder, chain])).toMatchObject(failure(/already exists/))
  const bytes = readFileSync(chain)
  bytes[bytes.length - 5] ^= 1
  writeFileSync(chain, bytes)
  const verified = await quorate(['verify', net.folder, chain, '--json'])
  expect([verified.code, verified.json().valid]).toEqual([1, false])
})

test('a peer of another network is refused with the reason', async () => {
  const net = await createCluster('clique', { nodes: 1 })
  const node = await net.start(0)
  const { identity } = await loadNetwork(net.path)
  for (const part of Object.keys(identity)) {
    const stranger = await dialAs({ ...identity, [part]: '0xbad' }, node)
    await stranger.greet()
    const dropped = await until('it is refused', () =>
      node.logs('peer-dropped').find(({ peer }) => peer === stranger.id),
    )
    expect(dropped).toMatchObject({
      code: 'peer-other-network',
      detail: `other ${part}: 0xbad, where ours is ${identity[part]}`,
    })
  }
  expect(node.logs('peer-connected')).toEqual([])
})

test('with an allow-list, listed peers connect and strangers do not', async () => {
  const net = await createCluster('clique', { nodes: 2, edit: { allow: [] } })
  const [first, second] = await net.startAll()
  const stranger = await dialAs((await loadNetwork(net.path)).identity, first)
  await expect(stranger.greet()).rejects.toThrow()
  await until('the stranger is logged', () => first.logs('peer-dropped').length > 0)
  expect(first.logs('peer-dropped')).toMatchObject([{ peer: stranger.id, code: 'peer-not-allowed' }])
  await agreeAt([first, second], 2)
  expect((await first.status()).peers).toEqual([second.peerId])
})
