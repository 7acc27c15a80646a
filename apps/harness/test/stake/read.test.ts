import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { poolIdToBech32 } from '@quorate/praos/stake'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readCsvTable } from '../../src/stake/csv.js'
import { readStake } from '../../src/stake/read.js'
import { scratch } from '../quorate.js'

const [a, b, c] = ['a1', 'b2', 'c3'].map((byte) => byte.repeat(28))
const big = '9007199254740993'
const pools = [
  { poolId: a, stake: 9007199254740993n },
  { poolId: b, stake: 1234n },
]
const [keyHex, proofHex] = ['8a'.repeat(96), '9b'.repeat(48)]
const key = {
  publicKey: new Uint8Array(96).fill(0x8a),
  proof: new Uint8Array(48).fill(0x9b),
  registeredEpoch: 7,
}
const keyState = { bksKey: { blsPubKey: keyHex, blsPossessionProof: proofHex }, bksRegisteredIn: 7 }

function read(text, { column = undefined, poolState = undefined } = {}) {
  const write = (name, content) => {
    const path = join(scratch(), name)
    writeFileSync(path, content)
    return path
  }
  return readStake({
    stake: write('stake', text),
    column,
    poolState: poolState && write('pool-state', JSON.stringify(poolState)),
  })
}

const refusal = (code, text) => ({ code, message: expect.stringContaining(text) })

describe('a CSV', () => {
  test.each([
    ['plain', `pool_id,stake\n${a},${big}\n${b},1234\n`],
    ['in another order', `pool_id,stake\n${b},1234\n${a},${big}\n`],
    ['from Windows', `\ufeffpool_id,stake\r\n${a},${big}\r\n${b},1234\r\n,\r\n`],
    ['under a title', `Pool, by "stake\n\n Pool ID ; STAKE \n${a}; ${big}\n\n# a remark\n${b};1234`],
    ['with tabs and other ids', `stake\tpool\n${big}\t${poolIdToBech32(a)}\n1234\t0x${b.toUpperCase()}`],
    ['with thousands', `pool_id,stake\n${a},"9,007,199,254,740,993"\n${b},"1,234"`],
    ['with points for thousands', `pool_id;stake\n${a};9.007.199.254.740.993,00\n${b};1.234`],
    ['kept as text', `pool_id,stake\n${a},="${big}"\n${b},'1234`],
    [
      'with a share beside the stake',
      `Pool,Stake [Lovelace],Stake [Fraction]\n${a},${big},0.99\n${b},1234,0.01`,
    ],
  ])('%s gives the same pools', async (_name, text) => expect((await read(text)).pools).toEqual(pools))

  test('with no quotes has the cells and lines that the full parser finds', async () => {
    const mark = fc.constantFrom(',', ';', '\t', '|')
    const unit = fc.oneof(mark, fc.constantFrom('\n', '\r', ' ', '#', "'", '=', '\\', '\0', '1', 'é'))
    const view = async (text) => {
      const { columns, rows, placeOf } = await readCsvTable('stake', text)
      return { columns, rows, places: rows.map((_cells, row) => placeOf(row)) }
    }
    const agree = async (delimiter, body) => {
      expect(await view(`A title\npool_id${delimiter}stake\n${body}`)).toEqual(
        await view(`A title\npool_id${delimiter}"stake"\n${body}`),
      )
    }
    await fc.assert(fc.asyncProperty(mark, fc.string({ unit, size: 'medium' }), agree), {
      seed: 1,
      numRuns: 500,
    })
  })

  test('gives keys where it has them, and its epoch', async () => {
    const header = 'epoch,pool_id,stake,bls_key,bls_proof,registered_epoch'
    const text = `${header}\n9,${a},${big},5860${keyHex},${proofHex},7\n9,${b},1234,,,`
    expect(await read(text)).toEqual({ epoch: 9, pools: [{ ...pools[0], key }, pools[1]] })
  })

  test('with a column per epoch asks for one, and leaves out pools that are blank in it', async () => {
    const text = `pool_id,amount-1,amount-2 // a remark, at length\n${a},1,${big}\n${b},,1234\n${c},3,`
    await expect(read(text)).rejects.toMatchObject(refusal('ambiguous-column', '"amount-1", "amount-2"'))
    expect((await read(text, { column: 'amount-2' })).pools).toEqual(pools)
    await expect(read(text, { column: 'amount-3' })).rejects.toMatchObject(
      refusal('missing-column', 'amount-2'),
    )
  })

  test.each([
    ['repeated-pool', `${poolIdToBech32(a)},1`],
    ['negative-stake', `${b},-1`],
    ['rounded-stake', `${b},6.49E+13`],
    ['ambiguous-stake', `${b},1.000`],
    ['bad-stake', `${b},12.5`],
    ['bad-stake', `${b},`],
    ['bad-stake', `${b},18446744073709551616`],
    ['stray-cell', `${b},1,234,567`],
    ['bad-pool-id', `${b.slice(1)},1`],
  ])('is refused with %s and the line: %s', async (code, row) => {
    await expect(read(`A title\npool_id,stake\n${a},5\n\n${row}\n${c},1\n`)).rejects.toMatchObject(
      refusal(code, 'stake, line 5: '),
    )
  })

  test.each([
    ['missing-header', 'pool_id,stake', `${a},5`],
    ['no-stake', 'is empty', '\n'],
    ['no-stake', 'no pools', 'pool_id,stake\n'],
    ['no-stake', 'no pool with stake', `pool_id,stake\n${a},0`],
    ['repeated-column', '"stake"', `pool_id,stake,Stake\n${a},1,2`],
    ['mixed-epochs', 'line 3', `epoch,pool_id,stake\n1,${a},1\n2,${b},1`],
    ['bad-csv', 'Quote', `pool_id,stake\n${a},"1`],
    ['bad-key', 'proof of possession of 96 hex digits, got 0', `pool_id,stake,bls_key\n${a},1,${keyHex}`],
  ])('is refused with %s: %s', async (code, cause, text) => {
    await expect(read(text)).rejects.toMatchObject(refusal(code, cause))
  })

  test('with a secret where a key belongs does not show it', async () => {
    const error = await read(`pool_id,stake,bls_key\n${a},1,${'5e'.repeat(32)}`).catch((thrown) => thrown)
    expect([error.code, error.message.includes('5e5e')]).toEqual(['bad-key', false])
  })
})

describe('JSON', () => {
  const stakes = (set) => `{"stakeMark": 1, "stakeSet": ${set}, "stakeGo": 2}`
  const snapshot = (total = '9007199254742227', more = '') =>
    `{"pools": {"${a}": ${stakes(big)}, "${b}": ${stakes(1234)}}, "total": {"stakeSet": ${total}}${more}}`

  test("of a stake-snapshot gives the current epoch's stake exactly, or another by --column", async () => {
    expect((await read(snapshot())).pools).toEqual(pools)
    expect((await read(snapshot(), { column: 'stakeGo' })).pools[0].stake).toBe(2n)
  })

  test('of a stake-snapshot of only some pools is refused', async () => {
    await expect(read(snapshot('9007199254742228'))).rejects.toMatchObject(
      refusal('partial-snapshot', '--all-stake-pools'),
    )
  })

  test.each([{ poolParams: { spsBlsKey: keyState } }, { blsKey: keyState }])(
    'of a pool-state gives the keys in force, not those pending (%#)',
    async (state) => {
      const poolState = {
        [a]: state,
        [b]: { poolParams: { spsBlsKey: null }, futurePoolParams: { blsKey: keyState.bksKey } },
      }
      expect((await read(snapshot(), { poolState })).pools).toEqual([{ ...pools[0], key }, pools[1]])
    },
  )

  test("prefers the key on a snapshot's committee to the pool's present one", async () => {
    const text = snapshot(undefined, `, "leiosCommittee": ${JSON.stringify([{ poolId: a, key: keyState }])}`)
    const poolState = { [a]: { blsKey: { ...keyState, bksRegisteredIn: 9 } } }
    expect((await read(text, { poolState })).pools[0].key).toEqual(key)
  })

  test('of a snapshot has just the pools with no stake that its committee seats, and no key for a keyless seat', async () => {
    const d = 'd4'.repeat(28)
    const text = JSON.stringify({
      pools: {
        [a]: { stakeMark: 5, stakeSet: 5 },
        [b]: { stakeMark: 3, stakeSet: 0 },
        [d]: { stakeMark: 1, stakeSet: 1 },
      },
      leiosCommittee: [a, c].map((poolId) => ({ poolId, key: null })),
    })
    const poolState = Object.fromEntries([a, d].map((id) => [id, { blsKey: keyState }]))
    expect((await read(text, { poolState })).pools).toEqual([
      { poolId: a, stake: 5n },
      { poolId: c, stake: 0n },
      { poolId: d, stake: 1n, key },
    ])
    expect((await read(text, { poolState, column: 'stakeMark' })).pools).toEqual([
      { poolId: a, stake: 5n, key },
      { poolId: b, stake: 3n },
      { poolId: d, stake: 1n, key },
    ])
  })

  test.each([
    ['Koios', (id) => ({ pool_id_bech32: poolIdToBech32(id), relays: [{ dns: 'x' }] })],
    ['Blockfrost', (id) => ({ pool_id: poolIdToBech32(id), hex: id })],
  ])('of %s gives the active stake, without pools that have none yet', async (_name, identify) => {
    const entry = (id, stake) => ({ ...identify(id), active_stake: stake, live_stake: '5' })
    expect((await read(JSON.stringify([entry(a, big), entry(c, null), entry(b, '1234')]))).pools).toEqual(
      pools,
    )
  })

  test.each([
    ['bad-json', 'line 2', '[\n{"pool_id": }]'],
    ['bad-json', 'nested too deeply', '['.repeat(200_000)],
    ['bad-json', 'Duplicate key', `{"pools": {"${a}": ${stakes(1)}, "${a}": ${stakes(2)}}}`],
    ['rounded-stake', 'entry 1', `[{"pool_id": "${a}", "stake": 6.49e13}]`],
    ['unknown-format', 'only shares', `{"${a}": {"numerator": 1, "denominator": 2}}`],
    ['unknown-format', '--pool-state', `{"${a}": {"poolParams": {}}}`],
    ['unknown-format', '/pools/extended', `["${poolIdToBech32(a)}"]`],
  ])('is refused with %s: %s', async (code, cause, text) => {
    await expect(read(text)).rejects.toMatchObject(refusal(code, cause))
  })

  test('of a pool-state is refused if it is something else, or of other pools', async () => {
    await expect(read(snapshot(), { poolState: { pools: {} } })).rejects.toMatchObject({
      code: 'unknown-format',
    })
    const poolState = { [c]: { blsKey: null } }
    await expect(read(snapshot(), { poolState })).rejects.toMatchObject({ code: 'unrelated-pool-state' })
  })
})
