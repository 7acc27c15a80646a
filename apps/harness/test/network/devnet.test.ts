import { spawn } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { callNode } from '../../src/node/rpc/client.js'
import { bin, quorate } from '../quorate.js'
import { createCluster, until } from './cluster.js'

function answering({ file }) {
  return Promise.all(
    file.peers.map(({ rpcPort }) => callNode(`${rpcPort}`, 'quorate_status').catch(() => undefined)),
  )
}

test('devnet reports every head after its duration, and leaves no node behind', async () => {
  const net = await createCluster('admission', { nodes: 1, blockMs: 50 })
  const run = await quorate(['devnet', net.folder, '--duration', '2s', '--json'])
  expect(run.code).toBe(0)
  expect(run.json().nodes).toMatchObject([{ height: expect.any(Number), head: expect.stringMatching(/^0x/) }])
  expect(await answering(net)).toEqual([undefined])
})

test('the nodes stop by themselves when devnet is killed', async () => {
  const net = await createCluster('clique', { nodes: 2 })
  const devnet = spawn(process.execPath, [bin, 'devnet', net.folder], { stdio: 'ignore' })
  onTestFinished(() => devnet.kill('SIGKILL'))
  await until('both have a block', async () => (await answering(net)).every((status) => status?.height > 0))
  devnet.kill('SIGKILL')
  await until('neither answers', async () => (await answering(net)).every((status) => !status))
})

test('a node that cannot start ends the devnet with its cause', async () => {
  const net = await createCluster('clique', { nodes: 2 })
  rmSync(join(net.folder, 'signing-1.bin'))
  const run = await quorate(['devnet', net.folder])
  expect(run).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/node 1 did not start: .*signing-1.bin does not exist/),
  })
  expect(await answering(net)).toEqual([undefined, undefined])
})
