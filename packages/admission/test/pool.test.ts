import { expect, test } from 'vitest'
import { ChangePool } from '../src/replica/pool.js'
import { chainOf } from './kit.js'

const kinds = (changes) => changes.map(({ kind }) => kind)

function poolOf(chain, changes) {
  const pool = new ChangePool()
  return { pool, taken: changes.map((change) => pool.add(change, chain.head.state)) }
}

test('a readiness gives way to a double vote, and that to a certificate, but not the other way', async () => {
  const chain = await chainOf([1, 1, 1, 1], { seats: 3 })
  const changes = [chain.ready(3), chain.doubleVote(3), chain.remove(3)]
  expect(poolOf(chain, changes).taken).toEqual([true, true, true])
  expect(poolOf(chain, changes.toReversed()).taken).toEqual([true, false, false])
})

test('a proposer selects only changes that fit together, so that its block is valid', async () => {
  const chain = await chainOf(Array(31).fill(1), { seats: 2 })
  const { pool } = poolOf(chain, [
    chain.admit(40),
    chain.admit(41),
    chain.ready(5),
    chain.doubleVote(0),
    chain.doubleVote(1),
  ])
  const selected = pool.select(chain.head.state)
  expect(kinds(selected)).toEqual(['admission', 'double-vote'])
  expect(chain.attempt(...selected)).toBe('ok')
})

test('a certificate lapses with its height, while proof of a double vote waits', async () => {
  const chain = await chainOf([1, 1, 1, 1])
  const { pool } = poolOf(chain, [chain.admit(40), chain.doubleVote(0)])
  expect(kinds(pool.prune(chain.extend().head.state))).toEqual(['admission'])
  expect(kinds(pool.changes)).toEqual(['double-vote'])
})
