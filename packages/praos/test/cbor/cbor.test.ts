import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js'
import { encode } from 'cborg'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decodeCbor, encodeCbor, tagged } from '../../src/cbor/index.js'

function read(hex, reader, lenient = false) {
  const verdict = decodeCbor(hexToBytes(hex), 'malformed', reader, { lenient })
  return verdict.ok ? verdict.value : `${verdict.code}: ${verdict.detail}`
}

const pair = (cbor) => cbor.array(() => [cbor.uint(), bytesToHex(cbor.bytes(2))])

describe('writing', () => {
  test.each([
    [23, '17'],
    [24, '1818'],
    [65_536n, '1a00010000'],
    [2n ** 64n - 1n, '1bffffffffffffffff'],
    [[null, true, 'a', Uint8Array.of(1)], '84f6f561614101'],
    [tagged(30, [3, 4]), 'd81e820304'],
  ])('uses the shortest definite form of %s', (value, hex) => {
    expect(bytesToHex(encodeCbor(value))).toBe(hex)
  })

  test('every value reads back', () => {
    const item = fc.tuple(
      fc.bigInt(0n, 2n ** 64n - 1n),
      fc.uint8Array({ maxLength: 300 }),
      fc.option(fc.boolean()),
      fc.string({ unit: 'grapheme' }),
    )
    const readItem = (cbor) =>
      cbor.array(() => [
        cbor.bigUint(),
        cbor.bytesUpTo(300),
        cbor.nullable(() => cbor.boolean()),
        cbor.text(999),
      ])
    fc.assert(
      fc.property(fc.array(item), (items) => {
        expect(read(bytesToHex(encodeCbor(items)), (cbor) => cbor.list(99, () => readItem(cbor)))).toEqual(
          items,
        )
      }),
      { seed: 1 },
    )
  })
})

describe('reading', () => {
  test.each([
    ['an indefinite array', '9f0142aabbff', 'a definite length at byte 0'],
    ['a wide array head', '98020142aabb', 'the shortest form of a number at byte 0'],
    ['a wide integer', '821b000000000000000142aabb', 'the shortest form of a number at byte 1'],
    ['a chunked string', '82015f41aa4041bbff', 'a definite length at byte 2'],
  ])('%s passes only when lenient', (_name, hex, expected) => {
    expect(read(hex, pair)).toBe(`malformed: expected ${expected}`)
    expect(read(hex, pair, true)).toEqual([1, 'aabb'])
  })

  test.each([
    ['1817', '1818'],
    ['1900ff', '190100'],
    ['1a0000ffff', '1a00010000'],
    ['1b00000000ffffffff', '1b0000000100000000'],
  ])('a width begins where the narrower one ends: %s, %s', (wide, shortest) => {
    expect(read(wide, (cbor) => cbor.uint())).toMatch('shortest form')
    expect(read(shortest, (cbor) => cbor.uint())).toBeTypeOf('number')
  })

  test.each([
    ['nothing', '', 'more input'],
    ['a missing item', '8101', 'not the end of the array'],
    ['an extra item', '830142aabb00', 'the end of the array at byte 5'],
    ['trailing bytes', '820142aabb00', 'the end of the input at byte 5'],
    ['a wrong length', '820141aa', '2 bytes, not 1, at byte 2'],
    ['a length beyond the input', '82015bffffffffffffffff', 'more input'],
    ['a float for an integer', '82f93c0042aabb', 'an unsigned integer at byte 1'],
    ['a negative integer', '822042aabb', 'an unsigned integer at byte 1'],
    ['an integer above 2^53', '821b002000000000000042aabb', 'an integer of at most'],
    ['a reserved head', '821c42aabb', 'an unsigned integer'],
    ['a nested chunk', '82015f5f42aabbffff', 'more input'],
    ['a chunk of text', '82015f626161ff', 'a chunk'],
    ['no break', '9f0142aabb', 'more input'],
  ])('%s is refused with its place', (_name, hex, expected) => {
    expect(read(hex, pair, true)).toMatch(expected)
  })

  test('a list takes its limit and no more', () => {
    const upToTwo = (cbor) => cbor.list(2, () => cbor.uint())
    expect(read('820102', upToTwo)).toEqual([1, 2])
    expect(read('83010203', upToTwo)).toMatch('at most 2 items')
  })

  test('text must be UTF-8, and a tag the one expected', () => {
    expect(read('61ff', (cbor) => cbor.text(9))).toMatch('UTF-8')
    expect(read('d81f00', (cbor) => cbor.tag(30))).toMatch('tag 30')
  })

  test('a sequence runs to the end of the input', () => {
    const pairs = (cbor) => cbor.sequence(() => pair(cbor))
    expect(read('820142aabb820242ccdd', pairs)).toEqual([
      [1, 'aabb'],
      [2, 'ccdd'],
    ])
    expect(read('820142aabb82', pairs)).toMatch('more input')
  })

  test('skipping spans exactly one item of any shape', () => {
    const first = (cbor) => cbor.array(() => [bytesToHex(cbor.spanned(() => cbor.skip()).bytes), cbor.uint()])
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const item = bytesToHex(encode(value))
        expect(read(`82${item}07`, first, true)).toEqual([item, 7])
      }),
      { seed: 2 },
    )
    for (const item of ['bf019f80ffff', 'd8799f5f4101ffff', 'a0', `${'81'.repeat(100_000)}00`]) {
      expect(read(`82${item}07`, first, true)).toEqual([item, 7])
    }
  })

  test('skipping follows 131,072 levels and no more', () => {
    const skip = (depth) => read(`${'81'.repeat(depth)}00`, (cbor) => cbor.skip())
    expect(skip(131_072)).toBeUndefined()
    expect(skip(131_073)).toMatch('at most 131072 levels')
  })

  test.each(['ff', '81ff', 'bf01ff', 'c1', 'f818'])('skipping refuses the ill-formed %s', (hex) => {
    expect(read(hex, (cbor) => cbor.skip(), true)).toMatch('malformed: expected')
  })

  test('no bytes make it throw', () => {
    fc.assert(
      fc.property(fc.uint8Array(), fc.boolean(), (bytes, lenient) => {
        expect(decodeCbor(bytes, 'malformed', (cbor) => cbor.skip(), { lenient }).ok).toBeTypeOf('boolean')
      }),
      { seed: 3, numRuns: 2000 },
    )
  })
})
