import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { headerFromJson, loadRules, snapshotToJson } from '@quorate/clique'
import { readPrefix } from '@quorate/clique/audit'
import { readGenesis } from '@quorate/clique/genesis'
import { fromId, toId, unwrap } from '@quorate/engine-api/basics'
import { describe, expect, test } from 'vitest'
import { readVector, vectorPath } from '../../../test-support/vectors.js'

const data = (name) => readVector(`clique/data/${name}.json`)

const gethErrors = {
  'invalid signature recovery id': 'invalid-recovery-id',
  'recovery failed': 'unrecoverable-seal',
  'vote nonce not 0x00..0 or 0xff..f': 'invalid-vote-nonce',
  'non empty uncle hash': 'non-empty-uncle-hash',
  'vote nonce in checkpoint block non-zero': 'checkpoint-vote',
  'mismatching signer list on checkpoint block': 'checkpoint-signers-mismatch',
  'unauthorized signer': 'unauthorized-signer',
  'recently signed': 'recently-signed',
  'wrong difficulty': 'wrong-difficulty',
}
/** geth takes a repeat sealer in the first blocks and refuses its child. We refuse the header itself. */
const departures = {
  'edge-22': { error: 'recently signed', atBlock: 2 },
  'edge-23': { error: 'recently signed', atBlock: 2 },
}

function readHeaders(...names) {
  const bytes = new Uint8Array(
    gunzipSync(
      Buffer.concat(names.map((name) => readFileSync(vectorPath(`clique/data/chains/${name}.rlp.gz`)))),
    ),
  )
  const headers = []
  for (let item = readPrefix(bytes, 0); item; item = readPrefix(bytes, item.end))
    headers.push(bytes.subarray(item.offset, item.end))
  return headers
}

function countBySealer(headers) {
  const counts = {}
  for (const { sealer } of headers) counts[sealer] = (counts[sealer] ?? 0) + 1
  return counts
}

describe.each(['fast', 'portable'])('on the %s back end', (crypto) => {
  for (const [file, count] of [
    ['eip225-scenarios', 23],
    ['edge-scenarios', 24],
  ]) {
    const { accounts, scenarios } = data(file)
    test(`${file} has ${count} cases`, () => expect(scenarios).toHaveLength(count))
    test.each(scenarios)('$id: $description', async ({ id, period, epoch, headers, expect: recorded }) => {
      const rules = await loadRules({ period, epoch, londonBlock: 'never', crypto })
      let verdict = rules.start(fromId(headers[0]))
      let number = 0
      while (verdict.ok && ++number < headers.length)
        verdict = rules.verify(verdict.value, fromId(headers[number]))
      const { signers, error, atBlock = headers.length - 1 } = departures[id] ?? recorded
      if (error) expect([verdict.code, number]).toEqual([gethErrors[error], atBlock])
      else expect(unwrap(verdict).signers).toEqual(signers.map((name) => accounts[name]).sort())
    })
  }

  test.each([
    ['goerli-0-7', ['goerli-0-7']],
    ['rinkeby-0-5', ['rinkeby-0-5']],
    ['london-epoch10', ['london-epoch10']],
    ['period0-votes', ['period0-votes']],
    ['forks-6k', ['forks-6k']],
    ['long-53k', ['long-53k.part1', 'long-53k.part2']],
  ])('the chain %s, its snapshots and its side branches', { timeout: 900_000 }, async (name, files) => {
    const expected = data(`chains/${name}.expected`)
    const rules = await loadRules({
      ...expected.config.clique,
      londonBlock: expected.config.londonBlock ?? 'never',
      crypto,
    })
    const [first, ...rest] = readHeaders(...files)
    const chain = [unwrap(rules.start(first))]
    for (const header of rest) chain.push(unwrap(rules.verify(chain.at(-1), header)))
    const sealed = chain.slice(1).map(({ header }) => header)
    expect(expected).toMatchObject({
      headers: chain.length,
      firstHash: chain[0].header.hash,
      headHash: chain.at(-1).header.hash,
      totalDifficulty: Number(chain.at(-1).totalDifficulty),
      outOfTurn: sealed.filter(({ fields }) => fields.difficulty === 1n).length,
      voteCount: sealed.filter(({ fields }) => BigInt(fields.miner) !== 0n).length,
    })
    expect(countBySealer(sealed)).toEqual(expected.blocksBySigner)
    for (const { after, signers } of expected.signerSets ?? []) expect(chain[after].signers).toEqual(signers)
    for (const snapshot of [
      ...Object.values(expected.snapshots ?? {}),
      ...(expected.snapshotsStoredByOriginalNode ?? []),
    ]) {
      expect(snapshotToJson(rules.config, chain[snapshot.number])).toEqual(snapshot)
    }
    if (!expected.side) return
    const known = new Map(chain.map((snapshot) => [snapshot.header.hash, snapshot]))
    for (const header of readHeaders(`${name}.side`)) {
      const snapshot = unwrap(rules.verify(known.get(unwrap(rules.decode(header)).fields.parentHash), header))
      expect(snapshot.totalDifficulty).toBeLessThan(chain.at(-1).totalDifficulty)
      known.set(snapshot.header.hash, snapshot)
    }
    expect(known.size - chain.length).toBe(expected.side.headers)
  })

  test('the Linea run has its hashes and sealers, and is no place to start', async () => {
    const rules = await loadRules({ period: 1, crypto })
    const expected = data('chains/linea-2982051-2982061.expected')
    const headers = readHeaders('linea-2982051-2982061').map((bytes) => unwrap(rules.decode(bytes)))
    expect(headers.map(({ hash }) => hash)).toEqual([
      ...headers.slice(1).map(({ fields }) => fields.parentHash),
      expected.headHash,
    ])
    expect([headers[0].hash, countBySealer(headers)]).toEqual([expected.firstHash, expected.blocksBySigner])
    expect(rules.start(headers[0].bytes).detail).toContain('start at block 2970000')
  })

  test.each(data('single-headers'))('$chain $number: $note', async ({ rlp, hash, sealHash, signer }) => {
    const rules = await loadRules({ period: 1, crypto })
    expect(unwrap(rules.decode(fromId(rlp)))).toMatchObject({ hash, sealer: signer })
    expect(rules.sealHash(fromId(rlp))).toBe(sealHash)
  })
})

test.each([1000000, 5102442])("Goerli's block %i comes back from JSON-RPC", (number) => {
  expect(toId(unwrap(headerFromJson(data(`rpc/goerli-${number}`))))).toBe(
    data('single-headers').find((header) => header.number === number).rlp,
  )
})

test.each(Object.entries(data('genesis/expected')))('the genesis %s', async (file, expected) => {
  const genesis = readGenesis(readVector(`clique/data/genesis/${file}`))
  const { bytes, hash, stateRoot } = await genesis.header()
  expect({ hash, stateRoot, signers: genesis.signers, headerRlp: toId(bytes) }).toEqual(expected)
  expect(genesis.findings.filter(({ severity }) => severity === 'error')).toEqual([])
})
