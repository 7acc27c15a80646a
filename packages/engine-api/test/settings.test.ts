import { amount, hexDigits, parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { expect, test } from 'vitest'

const schema = settingsObject({
  size: wholeNumber(1, 9),
  pools: v.optional(v.array(settingsObject({ id: hexDigits(2), stake: amount })), []),
  mode: v.optional(v.picklist(['a', 'b'])),
})

test('settings are read into their normal form', () => {
  expect(parseSettings(schema, { size: 9, pools: [{ id: '0xAB01', stake: '9007199254740993' }] })).toEqual({
    size: 9,
    pools: [{ id: 'ab01', stake: 9007199254740993n }],
  })
})

test.each([
  [{}, 'size: is missing'],
  [{ size: 10 }, 'size: expected a whole number from 1 to 9, got 10'],
  [{ size: 1, sise: 1 }, 'sise: is not a known key; allowed: size, pools, mode'],
  [{ size: 1, mode: 'c' }, 'mode: expected ("a" | "b"), got "c"'],
  [{ size: 1, pools: [{ id: 'secret', stake: 1 }] }, 'pools[0].id: expected 2 bytes of hex, in quotes'],
  [
    { size: 1, pools: [{ id: 'ab01', stake: 2 ** 53 }] },
    'pools[0].stake: expected a whole amount, in quotes if it is 2^53 or more, got 9007199254740992',
  ],
])('%j is refused with its path', (value, message) => {
  expect(() => parseSettings(schema, value)).toThrow(
    expect.objectContaining({ code: 'bad-settings', message }),
  )
})
