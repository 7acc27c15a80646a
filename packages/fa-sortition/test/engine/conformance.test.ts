import { checkConformance } from '@quorate/engine-api/conformance'
import { expect, it } from 'vitest'
import { faSortition } from '../../src/index.js'

it.each([
  ['every pool seated', [1, 1, 1, 1]],
  ['a lottery', [100, 100, 100, 2, 2]],
])('the engine passes the conformance suite with %s', async (_committee, stakes) => {
  const report = await checkConformance(faSortition, { nodes: stakes.length, stakes, crypto: 'modelled' })
  expect(Math.min(...Object.values(report))).toBeGreaterThan(0)
})
