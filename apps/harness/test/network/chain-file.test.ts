import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeChainFile, readChainFile } from '../../src/network/chain-file.js'
import { scratch } from '../quorate.js'

const encode = (messages) => Buffer.concat([...encodeChainFile('0x01', messages)])
const refusal = (code) => expect.objectContaining({ code })

function reader() {
  const path = join(scratch(), 'chain.bin')
  return (bytes, genesis = '0x01') => {
    writeFileSync(path, bytes)
    return [...readChainFile(path, genesis)]
  }
}

test('messages of any size come back, across the boundaries of chunks', () => {
  const messages = [1, 262_100, 50, 600_000, 3].map((length) => Buffer.alloc(length, length % 251))
  expect(reader()(encode(messages)).map((message, index) => messages[index].equals(message))).toEqual(
    Array(5).fill(true),
  )
})

test('a file cut at any byte, or with bytes after its end, is refused', () => {
  const read = reader()
  const whole = encode([Uint8Array.of(1, 2), Uint8Array.of(3)])
  for (let length = 0; length < whole.length; length++) {
    expect(() => read(whole.subarray(0, length))).toThrow(refusal('bad-chain-file'))
  }
  expect(() => read(Buffer.concat([whole, Uint8Array.of(0)]))).toThrow(/goes on after its end/)
})

test('another genesis, another version and a huge length are refused', () => {
  const read = reader()
  expect(() => read(encode([]), '0x02')).toThrow(refusal('other-genesis'))
  expect(() => read(encode([]).fill(2, 4, 5))).toThrow(/version 2/)
  expect(() => read(encode([]).fill(0xff, 5, 9))).toThrow(/the limit is/)
})
