import { checkConformance } from '@quorate/engine-api/conformance'
import { expect, test } from 'vitest'
import { admission } from '../src/index.js'

test('the engine does all that a node relies on', async () => {
  const { blocks, checks, crashes } = await checkConformance(admission)
  expect(Math.min(blocks, checks, crashes)).toBeGreaterThan(0)
})
