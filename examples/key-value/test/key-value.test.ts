import { decodeTransaction, encodeTransaction, unwrap } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { keyValue } from '../key-value.js'

const work = (...texts) => ({
  transactions: texts.map((text) => unwrap(decodeTransaction(encodeTransaction(Buffer.from(text), 1)))),
})
const get = (state, key) => keyValue.query(state, 'kv_get', { key }).value

test('writes apply in order, and leave the parent state as it was', () => {
  const parent = keyValue.apply(keyValue.genesis, work('a=1', 'b=2'))
  const child = keyValue.apply(parent, work('a=3', 'a=x=4', 'b='))
  expect([get(parent, 'a'), get(parent, 'b'), get(child, 'a'), get(child, 'b')]).toEqual([
    '1',
    '2',
    'x=4',
    null,
  ])
  expect(keyValue.restore(keyValue.snapshot(child))).toEqual(child)
})

test('what is not a write is left out of blocks, and makes one invalid', () => {
  const mixed = work('a=1', 'no equals sign', '=1')
  expect(keyValue.validate(keyValue.genesis, mixed)).toBe(false)
  expect(keyValue.build(keyValue.genesis, mixed)).toEqual(work('a=1'))
})
