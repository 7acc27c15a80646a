import { expect, it } from 'vitest'
import { readVector, vectorPath } from '../../../../test-support/vectors.js'
import { quorate } from '../quorate.js'

it("sortition plan prints the spec's table for epoch 535", async () => {
  const { stdout } = await quorate([
    'sortition',
    'plan',
    '--stake',
    vectorPath('stake/mainnet-epoch-535.csv'),
    '--size',
    '500..1200:100',
  ])
  const lines = stdout.split('\n').map((line) => line.trim().split(/ +/).join(' '))
  const rows = readVector('sortition/vectors/table-epoch-535.json').cases.map((row) =>
    [
      row.n,
      row.n1,
      row.persistentWeight,
      row.standardDeviation,
      row.publishedTail,
      row.shortfall,
      row.excess,
    ].join(' '),
  )
  expect(rows).toHaveLength(8)
  expect(lines).toEqual(expect.arrayContaining(rows))
})
