import { admission } from '@quorate/admission'
import { clique } from '@quorate/clique'
import { simulate } from '@quorate/engine-api/simulator'
import { faSortition } from '@quorate/fa-sortition'
import { leios } from '@quorate/leios-committee'
import { expect, test } from 'vitest'

test.each([clique, leios, faSortition, admission])('$name heals', async (engine) => {
  const net = await simulate(engine, { nodes: 4, seed: 7 })
  net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
  expect(net.violations()).toEqual([])
  expect(net.agreedHeight()).toBeGreaterThan(10)
})
