import { join } from 'node:path'
import { expect, test } from 'vitest'
import { engineNames } from '../../src/engines.js'
import { loadNetwork } from '../../src/network/load.js'
import { quorate } from '../quorate.js'
import { agreeAt, createCluster, until } from './cluster.js'
import { dialAs, misdeeds } from './rogue-peer.js'

async function submitThroughEach(nodes, perNode) {
  const expiresAtMs = Date.now() + 600_000
  const ids = new Set()
  for (const node of nodes) {
    // One transaction goes to every node, and must still be applied once.
    const texts = ['to all', ...Array.from({ length: perNode }, (_, count) => `${node.index}/${count}`)]
    const bodies = texts.map((text) => Buffer.from(text).toString('hex'))
    for (const { id } of await node.call('quorate_submitMany', { bodies, expiresAtMs })) ids.add(id)
  }
  return [...ids].sort()
}

async function transactionsOf(node) {
  const ids = []
  for (let block = await node.call('quorate_block'); block.height > 0; ) {
    ids.push(...block.transactions)
    block = await node.call('quorate_block', { id: block.parent })
  }
  return ids.sort()
}

async function expectDropped(node, identity, { name, code, act }) {
  const rogue = await dialAs(identity, node)
  const { connection, stream } = await until('it connects', rogue.greet)
  await until('the node greets back', async () => (await node.status()).peers.includes(rogue.id))
  await until('gossip flows', () => node.logs('peer-gossiping').some(({ peer }) => peer === rogue.id))
  await act({ ...rogue, connection, stream })
  const dropped = await until(`${name} is dropped`, () =>
    node.logs('peer-dropped').find(({ peer }) => peer === rogue.id),
  )
  expect(dropped.code, name).toEqual(code ?? expect.not.stringMatching(/^peer-/))
  await until('the connection ends', () => connection.status !== 'open')
  await expect(rogue.greet(), `${name} is turned away`).rejects.toThrow()
}

test.each(engineNames)(
  '%s: four processes agree, drop bad peers, and a fifth catches up',
  { timeout: 600_000 },
  async (engine) => {
    const net = await createCluster(engine)
    const nodes = await net.startAll(['--log-level', 'debug'])
    const submitted = await submitThroughEach(nodes, 25)
    expect(submitted).toHaveLength(101)

    const { identity } = await loadNetwork(net.path)
    await Promise.all(misdeeds.map((misdeed) => expectDropped(nodes[0], identity, misdeed)))
    await agreeAt(nodes, (await nodes[0].status()).height + 2)

    const all = [...nodes, await net.start(4, ['--follow'])]
    for (const node of all) {
      await until(
        `node ${node.index} holds every transaction`,
        async () => (await transactionsOf(node)).length >= submitted.length,
      )
    }
    await agreeAt(all, (await nodes[0].status()).height + 1)
    expect(await transactionsOf(all[4])).toEqual(submitted)
    expect(new Set(await Promise.all(all.map((node) => node.call('log_digest')))).size).toBe(1)
    expect(all.flatMap((node) => node.logs('peer-dropped'))).toHaveLength(misdeeds.length)

    const chain = join(net.folder, 'chain.bin')
    expect(await quorate(['export', net.folder, chain, '--index', '1'])).toMatchObject({ code: 0 })
    expect(await Promise.all(all.map((node) => node.stop()))).toEqual([0, 0, 0, 0, 0])
    expect((await quorate(['verify', net.path, chain, '--json'])).json()).toMatchObject({
      valid: true,
      transactions: 101,
    })
  },
)
