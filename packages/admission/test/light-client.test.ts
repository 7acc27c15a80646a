import { unwrap } from '@quorate/engine-api'
import { describe, expect, test } from 'vitest'
import { stateAt } from '../src/chain/membership.js'
import {
  decodeHandoff,
  encodeHistory,
  followHandoff,
  genesisState,
  handoffOf,
  readHistory,
} from '../src/index.js'
import { backEnds, chainOf, codeOf, flipBit, fromHex, idOf, overwrite, range, withCode } from './kit.js'

/** Handoffs at heights 2, 3 and 6, and seven blocks in all. */
async function history() {
  const chain = await chainOf([1, 1, 1, 1])
  chain
    .extend()
    .extend(chain.admit(40))
    .extend(chain.ready(40))
    .extend()
    .extend()
    .extend(chain.remove(0))
    .extend()
  const encode = (height, heights) => encodeHistory(chain.genesis, BigInt(height), heights.map(chain.handoff))
  return { chain, encode, read: (...what) => readHistory(chain.genesis, encode(...what)) }
}

test.each(backEnds)(
  'a light client reaches the state of a full node by handoffs alone (%s)',
  async (crypto) => {
    const { chain } = await history()
    let state = genesisState(chain.genesis)
    for (const height of [2, 3, 6, 7])
      state = unwrap(followHandoff(state, unwrap(decodeHandoff(chain.handoff(height))), { crypto }))
    expect(state).toEqual(chain.head.state)
  },
)

describe('a history', () => {
  test.each([
    ['needs nothing for height 1', 1, [], 'ok'],
    ['may end with a handoff', 4, [2, 3], 'ok'],
    ['may end with a plain block', 6, [2, 3, 5], 'ok'],
    ['cannot leave out an admission, though it changed no seat', 4, [3], 'missing-handoff'],
    ['cannot leave out the last handoff', 8, [2, 3, 7], 'missing-handoff'],
    ['cannot go back', 4, [2, 3, 3], 'wrong-height'],
    ['cannot stop short', 8, [2, 3, 6], 'incomplete-history'],
    ['cannot be padded with plain blocks', 4, [1, 2, 3], 'malformed-history'],
  ])('%s', async (_rule, height, heights, code) => {
    expect(codeOf((await history()).read(height, heights))).toBe(code)
  })

  test('needs the quorum of the outgoing committee, not of the incoming', async () => {
    const chain = await chainOf([1, 1, 1, 1])
    const forged = unwrap(handoffOf(chain.seal(chain.draft([chain.remove(2), chain.remove(3)]), [0, 1])))
    expect(codeOf(readHistory(chain.genesis, encodeHistory(chain.genesis, 2n, [forged])))).toBe('no-quorum')
  })

  test("of another genesis is refused, and AstroLune's by name", async () => {
    const { chain, encode } = await history()
    const { genesis } = await chainOf([1, 1, 1, 1], { startMs: 1 })
    expect(codeOf(readHistory(genesis, encode(3, [2])))).toBe('wrong-genesis')
    expect(codeOf(readHistory(genesis, overwrite(encode(3, [2]), 8, fromHex(genesis.id.slice(2)))))).toBe(
      'wrong-membership',
    )
    for (const magic of ['ALHIST01', 'ALPTHIS1']) {
      expect(codeOf(readHistory(chain.genesis, overwrite(encode(1, []), 0, Buffer.from(magic))))).toBe(
        'astrolune-file',
      )
    }
  })

  test('fails closed when cut short or changed in any byte', async () => {
    const chain = await chainOf([1])
    const bytes = encodeHistory(chain.genesis, 2n, [chain.extend(chain.admit(40)).handoff(1)])
    const damaged = range(bytes.length).flatMap((at) => [
      bytes.subarray(0, at),
      flipBit(bytes, at * 8 + (at % 8)),
    ])
    expect([bytes, ...damaged].filter((input) => readHistory(chain.genesis, input).ok)).toEqual([bytes])
  })

  test('of more than 10,000 transitions is refused before any is read', async () => {
    const { genesis } = await chainOf([1])
    const codeWith = (count) =>
      codeOf(readHistory(genesis, encodeHistory(genesis, 2n, Array(count).fill(new Uint8Array()))))
    expect([codeWith(10_001), codeWith(10_002)]).toEqual(['unsupported-format', 'malformed-history'])
  })

  test('counts changes of membership, so that any height can be reached', async () => {
    const chain = await chainOf([1])
    chain.head = {
      ...chain.head,
      state: stateAt(chain.genesis, chain.head.state.membership, 5_000_000n, idOf(8)),
    }
    const bytes = encodeHistory(chain.genesis, 5_000_001n, [chain.extend().handoff(1)])
    expect(unwrap(readHistory(chain.genesis, bytes)).context).toEqual(chain.context)
    expect(bytes.length).toBeLessThan(600)
  })
})

test('a node serves the handoffs in pages, and reads no other block', async () => {
  const chain = await chainOf([1])
  for (let turn = 0; turn < 35; turn++) chain.extend(chain.admit(40)).extend().extend(chain.remove(40))
  chain.extend().extend()
  const read = []
  const view = { head: chain.head, stored: (height) => read.push(height) && chain.stored(height) }
  const ask = (params) => chain.engine.query('admission_handoffs', params, view)
  const first = ask({ height: 107 })
  const second = ask({ height: first.next })
  expect([first.handoffs.length, second.handoffs.length, second.next, read.length]).toEqual([64, 7, null, 71])
  const handoffs = [...first.handoffs, ...second.handoffs].map(fromHex).reverse()
  expect(unwrap(readHistory(chain.genesis, encodeHistory(chain.genesis, 108n, handoffs)))).toEqual(
    chain.head.state,
  )
  expect(ask({ height: 107, after: 103 }).handoffs).toHaveLength(2)
  expect(() => ask({ height: 108 })).toThrow(withCode('unknown-block'))
})
