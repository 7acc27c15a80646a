import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readVector } from '../../../../test-support/vectors.js'
import { quorate, scratch } from '../quorate.js'

async function verify(pools, files, options) {
  const cwd = scratch()
  const rows = pools.map(({ poolId, stake, publicKey, proof }, index) => [
    poolId ?? `${index}`.padStart(56, '0'),
    stake,
    publicKey,
    proof,
    0,
  ])
  const stake = ['pool_id,stake,bls_key,bls_proof,registered_epoch', ...rows].join('\n')
  for (const [name, content] of Object.entries({ stake, ...files })) writeFileSync(join(cwd, name), content)
  const result = await quorate(
    `leios verify cert --stake stake --size 900 --quorum 3/4 --epoch 8 --json ${options}`.split(' '),
    { cwd },
  )
  return { exit: result.code, ...result.json() }
}

const testnet = readVector('leios/vectors/certificates-musashi-testnet.json')

test.each(testnet.certificates)('the testnet certificate for $announcingRbHash', async (item) => {
  const cert = Buffer.from(`8241${item.signers}5830${item.signature}`, 'hex')
  const run = (options) => verify(testnet.pools, { cert }, `--rb-hash ${item.announcingRbHash} ${options}`)
  for (const crypto of ['fast', 'portable'])
    expect(await run(`--crypto ${crypto}`)).toMatchObject({ exit: 0, valid: true })
  expect(await run('--profile blueprint')).toMatchObject({
    exit: 1,
    code: 'keyless-signer',
    otherProfile: 'cardano',
  })
})

test("the devnet's announcing and certifying blocks", async () => {
  const { seats, announcing, certifying } = readVector('leios/vectors/blocks-devnet-rc-2026w41.json')
  const files = { cert: certifying.blockCbor, parent: announcing.blockCbor }
  expect(await verify(seats, files, '--announcing parent --min-gap 14')).toMatchObject({
    exit: 0,
    endorserBlock: announcing.expected.ebAnnouncement.hash,
  })
})
