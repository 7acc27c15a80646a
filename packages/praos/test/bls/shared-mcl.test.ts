import mcl from 'mcl-wasm'
import { expect, test } from 'vitest'
import { loadBls } from '../../src/bls/index.js'
import { signed, signerOf } from './fixtures.js'

// In a file of its own, since it spoils the fast back end for the rest of its process.
test('when other code starts mcl again, verifying stops rather than give a wrong answer', async () => {
  const bls = await loadBls('fast')
  const [first, second] = [1, 2].map((text) => signed(signerOf(bls, 1), Uint8Array.of(text)))
  expect(bls.verify([first])).toEqual([true])
  await mcl.init(mcl.BLS12_381)
  expect(() => bls.verify([second])).toThrow('starts mcl-wasm again')
})
