import { createCipheriv, pbkdf2Sync, randomBytes } from 'node:crypto'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { keccak256 } from 'viem'
import { expect, test } from 'vitest'
import { quorate } from '../quorate.js'
import { agreeAt, createCluster } from './cluster.js'

/** Replaces a key in hex with a Web3 Secret Storage file of it. */
function encrypt(plainPath, path, password) {
  const secret = Buffer.from(readFileSync(plainPath, 'utf8').trim().slice(-64), 'hex')
  const [salt, iv] = [randomBytes(16).toString('hex'), randomBytes(16)]
  const derived = pbkdf2Sync(password, Buffer.from(salt, 'hex'), 8, 32, 'sha256')
  const sealed = createCipheriv('aes-128-ctr', derived.subarray(0, 16), iv).update(secret)
  const mac = keccak256(Buffer.concat([derived.subarray(16), sealed])).slice(2)
  const cipher = {
    cipher: 'aes-128-ctr',
    ciphertext: sealed.toString('hex'),
    cipherparams: { iv: iv.toString('hex') },
  }
  const kdf = { kdf: 'pbkdf2', kdfparams: { c: 8, dklen: 32, prf: 'hmac-sha256', salt } }
  writeFileSync(path, JSON.stringify({ version: 3, crypto: { ...cipher, ...kdf, mac } }))
  rmSync(plainPath)
}

test('a Clique node seals with a keystore whose password comes on standard input', async () => {
  const net = await createCluster('clique', { nodes: 1 })
  const keystore = join(net.folder, 'keystore.json')
  encrypt(join(net.folder, 'validator-0.key'), keystore, 'öpen sesame ')
  const attempt = (input) => quorate(['node', net.folder, '--index', '0', '--key', keystore], { input })
  expect(await attempt('')).toMatchObject({ code: 2, stderr: expect.stringMatching(/none was given/) })
  expect(await attempt('öpen sesame\n')).toMatchObject({
    code: 2,
    stderr: expect.not.stringMatching(/sesame/),
  })
  const node = await net.start(0, ['--key', keystore], { input: '\ufefföpen sesame \r\n' })
  await agreeAt([node], 1)
  expect(node.stderr()).not.toContain('sesame')
})
