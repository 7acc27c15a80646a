import { loadRules, maySeal, snapshotToJson } from '@quorate/clique'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { entriesOf, withEntry } from '../src/rules/address-map.js'
import { address, addresses, genesis, grow, head, names } from './chains.js'

test.each([
  ['a lone signer adds another at once', 'A', 'A+B', 'AB'],
  ['half of the signers are not enough', 'ABCD', 'A+E B+E', 'ABCD'],
  ['one more than half passes a proposal', 'ABCD', 'A+E B+E C+E', 'ABCDE'],
  ['a repeated vote counts once', 'ABC', 'A+D B A+D', 'ABC'],
  ['proposals are open side by side', 'ABC', 'A+D B+E C+D', 'ABCD'],
  ['a void vote is not kept for later', 'ABC', 'A-D B+D C+D D A B-D C-D', 'ABCD'],
  ["a dropped signer's votes go with it", 'ABC', 'C+D A-C B-C A+D', 'AB'],
  ['a passed proposal leaves no votes behind', 'ABC', 'A+D B+D C-D A-D B-D C+D', 'ABC'],
  ['a smaller majority does not cascade', 'ABCD', 'A-C B-C D-D A-D B-D', 'ABC'],
  [
    'a proposal with a majority passes when it is next named, even by a void vote',
    'ABCD',
    'A-C B-C D-D A-D B-D C+C',
    'AB',
  ],
  ['the zero address can be voted in', 'A', 'A+Z', 'ZA'],
  ['a header with no vote is a vote to drop the zero address', 'ABC', 'A+Z B+Z C A B', 'ABC'],
])('%s', (_rule, signers, script, expected) => {
  expect(names(head(signers, script).signers)).toBe(expected)
})

test('a checkpoint discards open votes', async () => {
  const rules = await loadRules({ period: 5, epoch: 3 })
  expect(names(head('ABC', 'A+D B C B+D', rules).signers)).toBe('ABC')
})

/** Works from the list of blocks alone, and counts again at every block. */
function recount(first, blocks, epoch) {
  let signers = new Set(first)
  const changes = []
  const standing = (target, upTo) =>
    [...signers].flatMap((signer) => {
      const since = Math.max(
        upTo - (upTo % epoch),
        ...changes.filter(({ who }) => who === target || who === signer).map(({ number }) => number + 1),
      )
      const last = blocks.findLast(
        ({ number, sealer, miner }) =>
          number <= upTo && number >= since && sealer === signer && miner === target,
      )
      return last && last.authorize !== signers.has(target)
        ? [{ signer, block: last.number, address: target, authorize: last.authorize }]
        : []
    })
  for (const { number, miner } of blocks) {
    if (standing(miner, number).length * 2 <= signers.size) continue
    signers = new Set(
      signers.has(miner) ? [...signers].filter((signer) => signer !== miner) : [...signers, miner],
    )
    changes.push({ number, who: miner })
  }
  const recent = blocks
    .slice(Math.max(0, blocks.length - Math.floor(signers.size / 2)))
    .map(({ sealer }) => sealer)
  return {
    signers: [...signers].sort(),
    votes: Object.values(address)
      .flatMap((target) => standing(target, blocks.length))
      .sort((left, right) => left.block - right.block),
    free: [...signers].filter((signer) => !recent.includes(signer)).sort(),
  }
}

test('signers, votes and who may seal agree with a naive recount', async () => {
  const step = fc.record({
    pick: fc.nat(),
    sign: fc.constantFrom('+', '-', '+', '-', ''),
    target: fc.constantFrom(...'ABCDEZ'),
  })
  let changes = 0
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('A', 'AB', 'ABC', 'ABCD', 'ABCDE'),
      fc.constantFrom(4, 11, 100),
      fc.array(step, { minLength: 40, maxLength: 60 }),
      async (first, epoch, steps) => {
        const rules = await loadRules({ period: 1, epoch })
        let snapshot = genesis(first, rules)
        const blocks = []
        for (const { pick, sign, target } of steps) {
          const free = recount(addresses(first), blocks, epoch).free.filter((signer) => signer !== address.Z)
          if (free.length === 0) break
          const parent = snapshot
          snapshot = grow(parent, names([free[pick % free.length]]) + (sign && sign + target), rules)[1]
          const { fields, sealer } = snapshot.header
          blocks.push({
            number: fields.number,
            sealer,
            miner: fields.miner,
            authorize: fields.nonce[0] === 0xff,
          })
          if (snapshot.signers.length !== parent.signers.length) changes++
          expect({
            signers: snapshot.signers,
            votes: snapshotToJson(rules.config, snapshot).votes ?? [],
            free: snapshot.signers.filter((signer) => maySeal(snapshot, signer)),
          }).toEqual(recount(addresses(first), blocks, epoch))
        }
      },
    ),
    { seed: 225, numRuns: 100 },
  )
  expect(changes).toBeGreaterThan(100)
})

test('an address map agrees with a Map, and equal maps have one shape', () => {
  const near = fc
    .stringMatching(/^[0af]{3}$/)
    .map((digits) => `0x${digits[0]}${'0'.repeat(37)}${digits.slice(1)}`)
  fc.assert(
    fc.property(
      fc.array(fc.tuple(near, fc.option(fc.nat(), { nil: undefined, freq: 2 })), {
        maxLength: 40,
        size: 'max',
      }),
      (edits) => {
        const build = (pairs) =>
          pairs.reduce((map, [target, value]) => withEntry(map, target, value), undefined)
        const expected = [...new Map(edits)]
          .filter(([, value]) => value !== undefined)
          .sort(([left], [right]) => (left < right ? -1 : 1))
        expect(entriesOf(build(edits)).map((leaf) => [leaf.address, leaf.value])).toEqual(expected)
        expect(build(edits)).toEqual(build(expected))
      },
    ),
    { seed: 1 },
  )
})
