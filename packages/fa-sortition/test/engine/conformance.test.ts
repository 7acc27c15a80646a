import { checkConformance } from '@quorate/engine-api/conformance'
import { expect, it } from 'vitest'
import { faSortition } from '../../src/index.js'

it('the engine passes the conformance suite', async () => {
  const report = await checkConformance(faSortition)
  expect(Math.min(...Object.values(report))).toBeGreaterThan(0)
})
