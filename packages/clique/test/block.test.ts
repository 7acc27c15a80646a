import { createBlockHeaderFromRLP } from '@ethereumjs/block'
import { Common, Mainnet } from '@ethereumjs/common'
import { MerklePatriciaTrie } from '@ethereumjs/mpt'
import { RLP } from '@ethereumjs/rlp'
import { clique, encodeExecution, headerFromJson, headerToJson, parseHeader } from '@quorate/clique'
import { toId, unwrap } from '@quorate/engine-api/basics'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sealBlock } from '../src/block/block.js'
import { transactionsRoot } from '../src/block/transactions-root.js'
import { loadBackend } from '../src/crypto/backend.js'
import { encodeHeader } from '../src/header/header.js'
import { createSealer } from '../src/header/seal.js'
import { address, codeOf, genesis, head, key, rules, withItems } from './chains.js'

const backend = await loadBackend()
const { header } = head('AB', 'B+C')

describe('a header', () => {
  test('has the fields and hash that @ethereumjs/block reads', () => {
    const { bytes, hash, fields } = rules.seal(
      genesis('A', rules, { baseFeePerGas: 2n ** 70n }),
      key.A,
    ).header
    const theirs = createBlockHeaderFromRLP(bytes, {
      common: new Common({ chain: Mainnet, hardfork: 'london' }),
      skipConsensusFormatValidation: true,
    })
    expect([toId(theirs.hash()), theirs.baseFeePerGas, theirs.timestamp]).toEqual([
      hash,
      fields.baseFeePerGas,
      fields.timestamp,
    ])
  })

  test.each([
    ['trailing bytes', Uint8Array.of(...header.bytes, 0)],
    ['a cut', header.bytes.subarray(0, -1)],
    ['a padded length', Uint8Array.of(0xfa, 0, ...header.bytes.subarray(1))],
    ['a leading zero', withItems(header.bytes, { 8: Uint8Array.of(0, 1) })],
    ['a zero byte for zero', withItems(header.bytes, { 10: Uint8Array.of(0) })],
    ['a short hash', withItems(header.bytes, { 0: new Uint8Array(31) })],
    ['a list for a field', withItems(header.bytes, { 12: [] })],
    ['a timestamp beyond 64 bits', withItems(header.bytes, { 11: 2n ** 64n })],
    ['too few fields', RLP.encode(RLP.decode(header.bytes).slice(0, 14))],
  ])('with %s is malformed', (_name, bytes) => {
    expect(codeOf(parseHeader(bytes))).toBe('malformed-header')
  })

  test('above the size limit is refused', () => {
    expect(codeOf(parseHeader(withItems(header.bytes, { 12: new Uint8Array(1 << 20) })))).toBe(
      'oversized-header',
    )
  })

  test('has one encoding: whatever parses encodes to the same bytes', () => {
    fc.assert(
      fc.property(fc.nat(header.bytes.length - 1), fc.nat(255), (index, byte) => {
        const bytes = header.bytes.with(index, byte)
        const parsed = parseHeader(bytes)
        return !parsed.ok || toId(encodeHeader(parsed.value)) === toId(bytes)
      }),
      { seed: 3, numRuns: 3000 },
    )
  })

  test('comes back from JSON, with quantities in hex or decimal', () => {
    const json = headerToJson(header)
    expect(unwrap(headerFromJson(json))).toEqual(header.bytes)
    expect(unwrap(headerFromJson({ ...json, number: 1, difficulty: '2', baseFeePerGas: null }))).toEqual(
      header.bytes,
    )
  })

  test('in JSON needs a number and every field', () => {
    expect(codeOf(headerFromJson({ ...headerToJson(header), number: null }))).toBe('missing-number')
    expect(headerFromJson({ ...headerToJson(header), mixHash: undefined }).detail).toBe('mixHash: is missing')
  })
})

test.each([0, 1, 2, 16, 17, 128, 129, 130, 257, 300])(
  'the root of %i transactions is that of @ethereumjs/mpt',
  async (count) => {
    const transactions = Array.from({ length: count }, (_item, index) =>
      new Uint8Array(1 + ((index * 7) % 70)).fill(index),
    )
    const trie = new MerklePatriciaTrie()
    for (const [index, bytes] of transactions.entries()) await trie.put(RLP.encode(index), bytes)
    expect(transactionsRoot(backend.keccak, transactions)).toEqual(trie.root())
  },
)

describe('a block', async () => {
  const settings = { period: 5, signers: [address.A] }
  const [engine, light] = [
    await clique.create(settings),
    await clique.create(settings, { headersOnly: true }),
  ]
  const seal = (payload) =>
    sealBlock(
      { backend, config: rules.config },
      engine.genesis.state,
      createSealer(backend, key.A),
      payload,
      {},
    )
  const transactions = [Uint8Array.of(1), RLP.encode([1, 2, 3]), new Uint8Array(300).fill(2)]
  const roots = {
    stateRoot: new Uint8Array(32).fill(1),
    receiptsRoot: new Uint8Array(32),
    logsBloom: new Uint8Array(256),
    gasUsed: 21_000n,
  }

  test.each([
    ['no execution', {}],
    ["Ethereum's roots", { execution: encodeExecution(roots) }],
    [
      'roots with a zero state root',
      { execution: encodeExecution({ ...roots, stateRoot: new Uint8Array(32) }) },
    ],
    ['other bytes', { execution: Uint8Array.of(0x80) }],
  ])('with %s gives its payload back, and its sealer as author', (_name, rest) => {
    const payload = { transactions, ...rest }
    const entry = unwrap(engine.apply(engine.genesis, unwrap(engine.decode(seal(payload))).block))
    expect([entry.payload, entry.author]).toEqual([payload, address.A])
  })

  test("puts Ethereum's roots in the header's own fields", () => {
    expect(
      unwrap(engine.decode(seal({ transactions, execution: encodeExecution(roots) }))).block.header.fields,
    ).toMatchObject(roots)
  })

  const [first, body, , execution] = RLP.decode(seal({ transactions, execution: Uint8Array.of(9) }))

  test.each([
    ['missing-body', first],
    ['transactions-root-mismatch', [first, [], [], execution]],
    ['transactions-root-mismatch', [first, body.toReversed(), [], execution]],
    ['malformed-block', [first, body.with(1, transactions[1]), [], execution]],
    ['execution-mismatch', [first, body, []]],
    ['execution-mismatch', [first, body, [], Uint8Array.of(8)]],
    ['ommers-not-allowed', [first, body, [first], execution]],
    ['post-london-fields', [first, body, [], []]],
    ['malformed-block', [first, body]],
  ])('with a changed body is refused as %s', (code, message) => {
    expect(codeOf(engine.decode(RLP.encode(message)))).toBe(code)
  })

  test('may be a bare header if it has no body, or if the engine wants only headers', () => {
    expect(engine.decode(RLP.encode(RLP.decode(seal({ transactions: [] }))[0])).ok).toBe(true)
    expect(light.apply(light.genesis, unwrap(light.decode(RLP.encode(first))).block).ok).toBe(true)
  })
})
