import { expect, test } from 'vitest'
import { createCluster } from '../network/cluster.js'
import { quorate } from '../quorate.js'

test('a real node with period 0 seals for transactions alone, and its chain passes an audit over JSON-RPC', async () => {
  const net = await createCluster('clique', { nodes: 1, blockMs: 1000, init: ['--set', 'period=0'] })
  const node = await net.start(0)
  for (const text of ['one', 'two']) await node.call('quorate_submit', { text, wait: 'included' })
  const audit = await quorate([
    'clique',
    'audit',
    `http://${node.rpc}`,
    '--period',
    '0',
    '--epoch',
    '50',
    '--json',
  ])
  expect(audit.json()).toMatchObject({ valid: true, headNumber: 2, headHash: (await node.status()).head })
})
