import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import { describe, expect, it } from 'vitest'
import { parseShare, parseSizes } from '../../src/commands/sortition/arguments.js'
import { quorate, scratch } from '../quorate.js'

const poolId = (index) => index.toString(16).padStart(56, '0')

/** A folder with a stake file of one large pool, two small ones and one with nothing. */
function folder(name = 'stake.csv') {
  const cwd = scratch()
  const rows = [90, 5, 5, 0].map((stake, index) => `${poolId(index)},${stake}`)
  writeFileSync(join(cwd, name), ['pool_id,stake', ...rows].join('\n'))
  return {
    cwd,
    run: (command, ...args) => quorate(['sortition', command, '--stake', name, ...args], { cwd }),
  }
}

describe('sortition plan', () => {
  it('gives each size its split and both schemes their quorums as JSON', async () => {
    const result = await folder().run(
      'plan',
      '--size',
      '4,2',
      '--adversary',
      '1/5',
      '--offline',
      '5%',
      '--quorum',
      '0.6',
      '--json',
    )
    const { sizes, pools, recommended } = result.json()
    expect([result.code, pools]).toEqual([0, 3])
    expect(sizes).toMatchObject([
      {
        size: 2,
        persistentSeats: 1,
        persistentStake: '90',
        lotterySeats: 1,
        standardDeviation: '0.1000000000',
      },
      { size: 4, persistentSeats: 3, persistentStake: '100', lotterySeats: 0, shortfall: '0.000000000' },
    ])
    expect(sizes[0].faitAccompli.peras).toMatchObject({ minQuorum: null, lowestSafe: null })
    expect(sizes[1].faitAccompli).toMatchObject({
      alpha: '0.4000',
      leios: { minQuorum: '0.2001', maxQuorum: '0.7500', verdict: 'safe-and-live' },
      peras: { minQuorum: '0.6001', maxQuorum: '0.7500', verdict: 'unsafe' },
    })
    expect(recommended.peras).toEqual({ scheme: 'top-n', size: 2, minQuorum: '0.5751', maxQuorum: '0.7000' })
  })

  it('says in words when no quorum is safe and live', async () => {
    const { stdout } = await folder().run('plan', '--size', '4', '--adversary', '40%')
    expect(stdout).toMatch(/Fait Accompli .* 40\.01% to 60\.00% .* none \(safe from 70\.01%\) +29\.99%/)
    expect(stdout).toContain('Peras: none.')
  })

  it('writes CSV and a page of plots in which the name of the stake file stays text', async () => {
    const { cwd, run } = folder('a&amp;b.csv')
    expect((await run('plan', '--size', '2..4:2', '--csv', 'plan.csv', '--report', 'plan.html')).code).toBe(0)
    expect(parse(readFileSync(join(cwd, 'plan.csv')), { columns: true })).toMatchObject([
      { size: '2', scheme: 'fait-accompli', persistent_weight: '0.9000000', peras_min_quorum: '' },
      {
        size: '2',
        scheme: 'top-n',
        persistent_weight: '0.9500000',
        peras_min_quorum: '0.6001',
        shortfall: '',
      },
      { size: '4', scheme: 'fait-accompli' },
      { size: '4', scheme: 'top-n' },
    ])
    const page = readFileSync(join(cwd, 'plan.html'), 'utf8')
    expect(page.match(/<svg/g)).toHaveLength(4)
    expect(page).toContain('a&#38;amp;b.csv')
  })

  it.each([
    [['--adversary', '25'], '--adversary: expected a value from 0 to 1'],
    [['--adversary', '60%', '--offline', '50%'], 'offline: expected a share from 0 to 1 - adversary'],
    [['--report', './stake.csv'], 'must name different files'],
  ])('refuses %j and writes nothing', async (args, cause) => {
    const { cwd, run } = folder()
    const { code, stdout, stderr } = await run('plan', '--csv', 'plan.csv', ...args)
    expect([code, stdout, existsSync(join(cwd, 'plan.csv'))]).toEqual([2, '', false])
    expect(stderr).toContain(cause)
  })
})

describe('sortition odds', () => {
  it("gives a candidate's chances", async () => {
    const { status, rank, chances } = (
      await folder().run('odds', '--size', '2', '--pool', `0x${poolId(2)}`, '--json')
    ).json()
    expect([status, rank, chances.none]).toEqual(['lottery', 3, '0.60653065971263342360'])
  })

  it('says that a persistent pool always votes, and refuses a pool that is not listed', async () => {
    const { run } = folder()
    expect((await run('odds', '--size', '2', '--pool', poolId(0))).stdout).toContain(
      'persistent: it votes in every election, with 90.0000%',
    )
    expect(await run('odds', '--pool', poolId(9))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is not in the stake'),
    })
  })
})

describe('arguments', () => {
  it('reads lists and ranges of sizes', () => {
    expect(parseSizes('900, 500..720:100,3..4,600')).toEqual([3, 4, 500, 600, 700, 900])
    expect(parseSizes('1..256')).toHaveLength(256)
  })

  it.each(['', '0', '1,000', '9..5', '5..9:0', '5.5', '500-600', '1..257', '1..999999999'])(
    'refuses the sizes %j',
    (text) => {
      expect(() => parseSizes(text)).toThrow(/^--size: expected/)
    },
  )

  it('reads a share of up to one', () => {
    expect(parseShare('--quorum', '100%')).toEqual({ numerator: 1n, denominator: 1n })
    expect(() => parseShare('--quorum', '100.1%')).toThrow(/^--quorum: expected/)
  })
})
