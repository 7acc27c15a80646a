import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import fc from 'fast-check'
import * as v from 'valibot'
import { expect, test, vi } from 'vitest'
import { formatJson, readDocument } from '../../src/cli/document.js'
import { scratch } from '../quorate.js'

const schema = settingsObject({ ports: v.array(wholeNumber(1)) })

function read(text, validate = (value) => value) {
  const file = join(scratch(), 'file.yaml')
  writeFileSync(file, text)
  return readDocument(file, validate)
}

test('JSON and YAML, with a byte-order mark, CRLF or tabs, give the same value', () => {
  for (const text of [
    '{"ports":[1,2]}',
    'ports:\r- 1\r- 2\r',
    '\ufeff{\r\n\t"ports": [1, 2]\r\n}\r\n',
    '# title\n\nports:\n  - 1\n  - 2\n',
  ]) {
    expect(read(text)).toEqual({ ports: [1, 2] })
  }
})

test('an unquoted address or large amount keeps every digit', () => {
  const address = `0x00${'ab'.repeat(19)}`
  const text = `[${address}, 18446744073709551615, 9007199254740991, 0x10]`
  expect(read(text)).toEqual([address, '18446744073709551615', 9007199254740991, 16])
})

test.each([
  ['ports:\n  - 1\n  - 0\n', /file.yaml:3:5: ports\[1\]: expected a whole number of at least 1, got 0/],
  ['ports: []\nprots: 1\n', /file.yaml:2:\d+: prots: is not a known key; allowed: ports/],
  ['{}', /file.yaml:1:1: ports: is missing/],
  ['ports: []\nports: []\n', /file.yaml:2:1: the key ports is given twice/],
  ['ports: [1\n', /file.yaml:2:1: /],
  ['ports: []\n---\nports: []\n', /expected one document/],
  ['// ports\n{\n"ports": []\n}', /not valid JSON or YAML: .*a comment starts with #/],
  [']', /file.yaml:1:1: not valid JSON or YAML/],
  ['\n', /is empty/],
])('a fault in %j is refused with its place', (text, message) => {
  expect(() => read(text, (value) => parseSettings(schema, value))).toThrow(message)
})

test('nesting, aliases and size are bounded', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)
  expect(read(nested(32))).toHaveLength(1)
  for (const depth of [33, 2_000_000])
    expect(() => read(nested(depth))).toThrow(/1:33: nested more than 32 levels/)
  const laughs = Array.from(
    { length: 9 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  )
  expect(() => read(['l0: &l0 [x]', ...laughs].join('\n'))).toThrow(/alias count/)
  expect(() => read(`[${'1,'.repeat(300_000)}]`)).toThrow(/more than 500000 tokens/)
  expect(() => read(' '.repeat(2 ** 22 + 1))).toThrow(/larger than the limit/)
})

test('JSON that is nested too deeply is refused before its indentation is written out', () => {
  const stringify = vi.spyOn(JSON, 'stringify')
  const text = `${'['.repeat(1000)}${'1,'.repeat(1000)}1${']'.repeat(1000)}`
  expect(() => read(text)).toThrow(/1:33: nested more than 32 levels/)
  const lengths = stringify.mock.results.map(({ value }) => value.length)
  stringify.mockRestore()
  expect(Math.max(0, ...lengths)).toBeLessThan(100 * text.length)
})

test('JSON as the harness writes it reads as it does through the YAML parser, faults and limits included', () => {
  const outcome = (text, validate) => {
    try {
      return read(text, validate)
    } catch (error) {
      return [error.code, error.message.replace(/^.*file\.yaml/, '')]
    }
  }
  const expectSame = (value, validate) =>
    expect(outcome(formatJson(value), validate)).toEqual(outcome(`${formatJson(value)}#`, validate))
  const nested = (levels) => (levels === 0 ? 1 : [nested(levels - 1)])
  for (const value of [nested(31), nested(32), nested(33), [2 ** 53 - 1], [2 ** 53], [1e20]])
    expectSame(value)
  expectSame({ ports: [1, 0] }, (value) => parseSettings(schema, value))
  fc.assert(
    fc.property(fc.jsonValue(), (value) => void expectSame({ value })),
    { seed: 1 },
  )
})
