import { admission } from '@quorate/admission'
import { clique } from '@quorate/clique'
import { runScenario } from '@quorate/engine-api/simulator'
import { faSortition } from '@quorate/fa-sortition'
import { leios } from '@quorate/leios-committee'
import { expect, test, vi } from 'vitest'
import { shrink } from '../../src/fuzz/shrink.js'
import { player, trySeed } from '../../src/fuzz/trial.js'
import {
  forgetfulLock,
  halfQuorum,
  hastySigner,
  noRecents,
  seatGrinder,
  uncheckedEligibility,
} from './planted.js'

// The rarer bugs take a few dozen seeds.
vi.setConfig({ testTimeout: 300_000 })

const planting = vi.hoisted(() => ({ seatedQuorum: false }))

// Leios keeps its committees to itself, so this fault goes into the engines that are made while the flag is up.
vi.mock('../../../../packages/leios-committee/src/engine/terms.js', async (importOriginal) => {
  const { Terms: Sound } = await importOriginal()
  const { oncePer } = await import('@quorate/engine-api/basics')
  const { ceilTimes } = await import('@quorate/praos/exact')
  class Terms extends Sound {
    constructor(network) {
      super(network)
      if (!planting.seatedQuorum) return
      const sound = this.committee
      this.committee = oncePer((epoch) => {
        const committee = sound(epoch)
        return { ...committee, quorumStake: ceilTimes(committee.quorum, committee.seatedStake) }
      })
    }
  }
  return { Terms }
})

const seatedQuorum = {
  ...leios,
  create(config, options) {
    planting.seatedQuorum = true
    return leios.create(config, options).finally(() => {
      planting.seatedQuorum = false
    })
  },
}

async function firstFailure(factory, options) {
  for (let seed = 1; seed <= 200; seed++) {
    const found = await trySeed(factory, seed, 'modelled', options)
    if (found) return found
  }
  throw new Error('200 seeds did not find the planted bug')
}

const rogues = { 2: seatGrinder, 3: seatGrinder }

test.each([
  // Judged by its own rules, so that it takes a real fork to show it.
  {
    bug: 'a BFT quorum of one half',
    planted: halfQuorum,
    sound: admission,
    reference: halfQuorum,
    codes: /conflicting-finality/,
  },
  {
    bug: 'a lock forgotten on restart',
    planted: forgetfulLock,
    sound: admission,
    codes: /conflicting-finality/,
  },
  {
    bug: 'a signature sent before it is saved',
    planted: hastySigner,
    sound: admission,
    codes: /double-signature/,
  },
  {
    bug: 'Clique without the recents rule',
    planted: noRecents,
    sound: clique,
    codes: /invalid-chain .*recent/,
  },
  {
    bug: 'a Leios quorum over seated stake',
    planted: seatedQuorum,
    sound: leios,
    codes: /invalid-chain .*quorum/,
  },
  {
    bug: 'unchecked eligibility proofs',
    planted: uncheckedEligibility,
    sound: faSortition,
    rogues,
    codes: /invalid-chain .*ELIGIBILITY/,
  },
])(
  'the fuzzer catches $bug, where the sound engine passes',
  async ({ planted, sound, reference = sound, rogues, codes }) => {
    const { scenario, violation } = await firstFailure(planted, { reference, rogues })
    expect(`${violation.code} ${violation.detail}`).toMatch(codes)
    expect((await runScenario(sound, scenario, { rogues })).violations()).toEqual([])
  },
)

test('a failure shrinks to a few steps, and plays the same again', async () => {
  const found = await firstFailure(hastySigner)
  const { scenario, violation } = await shrink(found, player(hastySigner))
  expect(violation.code).toBe('double-signature')
  expect(scenario.steps.length).toBeLessThanOrEqual(2)
  expect(scenario.steps.length).toBeLessThan(found.scenario.steps.length)
  expect(await player(hastySigner)(scenario)).toContainEqual(violation)
})
