import {
  type Bls,
  type Committee,
  isAfterSnapshot,
  type KeyedPool,
  type KeyRules,
  loadBls,
  selectCommittee,
} from '@quorate/leios-committee/rules'
import { printRemark } from '../../cli/output.js'
import { readStake } from '../../stake/read.js'
import type { CommitteeOptions, SeatingOptions } from './options.js'

/** One epoch's pools, and the rules that seat them. */
export interface Epoch {
  readonly pools: readonly KeyedPool[]
  readonly rules: KeyRules & { readonly size: number }
}

export async function readEpoch(options: SeatingOptions): Promise<Epoch> {
  const { size, profile, genesis, maxKeyAge } = options
  const { pools, epoch } = await readStake(options)
  const maxKeyAgeEpochs =
    genesis === undefined ? maxKeyAge : (await import('./genesis.js')).readMaxKeyAge(genesis)
  return { pools, rules: { size, profile, epoch: options.epoch ?? epoch, maxKeyAgeEpochs } }
}

/** Loads the cryptography only if there is a key to check. */
export async function loadBlsFor(
  pools: readonly KeyedPool[],
  { crypto }: SeatingOptions,
): Promise<Bls | undefined> {
  return pools.some(({ key }) => key) ? loadBls(crypto) : undefined
}

/** Says on standard error what a verdict could not take into account. */
export function remarkOnGaps({ pools, rules }: Epoch, { stake }: SeatingOptions): void {
  if (!pools.some(({ key }) => key)) {
    printRemark(`note: ${stake} has no keys; add the columns bls_key and bls_proof, or give --pool-state`)
  } else if (rules.epoch === undefined && pools.some(({ key }) => key?.registeredEpoch !== undefined)) {
    printRemark('note: without --epoch, no key is taken to have expired')
  } else if (pools.some(({ key }) => isAfterSnapshot(key, rules.epoch))) {
    printRemark(
      `note: some keys are too new for the snapshot of epoch ${rules.epoch}, but are taken as given`,
    )
  }
}

/** The committee that votes and certificates are judged by. */
export async function loadCommittee(options: CommitteeOptions): Promise<{ bls: Bls; committee: Committee }> {
  const epoch = await readEpoch(options)
  const bls = await loadBls(options.crypto)
  remarkOnGaps(epoch, options)
  return { bls, committee: selectCommittee(bls, epoch.pools, { ...epoch.rules, quorum: options.quorum }) }
}
