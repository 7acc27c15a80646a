import { readFileSync } from 'node:fs'
import { toJsonSchema } from '@valibot/to-json-schema'
import { expect, test } from 'vitest'
import { networkSchema } from '../../src/network/schema.js'

test('the published JSON Schema is the one that validates network files', () => {
  const published = JSON.parse(readFileSync(new URL('../../network.schema.json', import.meta.url), 'utf8'))
  expect(published).toEqual(toJsonSchema(networkSchema))
})
