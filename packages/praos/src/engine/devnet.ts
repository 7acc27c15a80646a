import { bytesToHex } from '@noble/hashes/utils.js'
import type { Devnet, DevnetOptions } from '@quorate/engine-api'
import { deriveSeed } from '@quorate/engine-api/basics'
import { parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import { loadBls } from '../bls/index.js'
import { nonceFreezeSlots } from '../ledger/state.js'
import { poolIdOf } from '../wire/change.js'
import { deriveSigner, type PoolKeys, poolKeyOf, proveKey } from './member.js'
import { openNetwork } from './open.js'
import type { DevnetBase, Parts, PraosTypes, Protocol } from './protocol.js'

const mainnetBlockMs = 20_000
const mainnetSlotsPerBlock = 20
/** Fast networks get fewer slots to a block, since an operator's node signs a draw in each. */
const shortSlotMs = 50
const blocksPerEpoch = 15
const settlementWeight = 10

function choosePace(blockMs: number): Omit<DevnetBase, 'pools'> {
  parseSettings(settingsObject({ blockMs: wholeNumber(1) }), { blockMs })
  const slotsPerBlock = Math.max(2, Math.min(Math.floor(blockMs / shortSlotMs), mainnetSlotsPerBlock))
  const epochSlots = blocksPerEpoch * slotsPerBlock
  const slotMs = Math.max(1, Math.round(blockMs / slotsPerBlock))
  return { slotMs, slotsPerBlock, epochSlots, nonceFreezeSlots: nonceFreezeSlots(epochSlots) }
}

/** Settings and keys for a new network of the protocol. */
export async function makeDevnet<P extends Parts>(
  protocol: Protocol<P>,
  options: DevnetOptions,
): Promise<Devnet<PraosTypes<P>>> {
  const { seed, stakes, publicSeed = false } = options
  const bls = await loadBls(options.crypto)
  const owners = stakes.map((stake, index) => {
    const secret = bytesToHex(deriveSeed(seed, `praos pool ${index}`))
    const keys: PoolKeys = { version: 1, seed: secret, ...(publicSeed && { publicSeed }) }
    return { stake, keys }
  })
  const founders = owners
    .filter(({ stake }) => stake !== 0n)
    .map((owner) => ({ ...owner, poolKey: poolKeyOf(bls, owner.keys) }))
  const pace = choosePace(options.blockMs ?? mainnetBlockMs)
  const pools = founders.map(({ poolKey, stake }) => ({ poolId: poolIdOf(poolKey), stake }))
  const overlay = protocol.devnet({ ...pace, pools }, options)

  const configure = (votingKeyOf: (keys: PoolKeys) => object | undefined): object => ({
    startMs: options.startMs,
    slotMs: pace.slotMs,
    epochSlots: pace.epochSlots,
    activeSlotCoefficient: `1/${pace.slotsPerBlock}`,
    settlementWeight,
    // Where every key is public there is no schedule to hide and no stake to defend.
    slotsPerDraw: publicSeed ? pace.slotsPerBlock : 1,
    selfDeclaredStake: publicSeed,
    ...overlay.settings,
    pools: founders.map(({ poolKey, stake, keys }) => ({
      poolKey: bytesToHex(poolKey),
      stake: stake.toString(),
      votingKey: votingKeyOf(keys),
    })),
    ...options.settings,
  })
  // The settings name the tag that proofs are made under, so they are read once before there are any.
  const { possessionTag } = openNetwork(
    protocol,
    configure(() => undefined),
    bls,
  )
  const config = configure((keys) => {
    const { publicKey, proof } = proveKey(deriveSigner(bls, keys, { sequence: 0 }), possessionTag)
    return { publicKey: bytesToHex(publicKey), proof: bytesToHex(proof) }
  })
  const network = openNetwork(protocol, config, bls)
  await protocol.rules(network)
  const remarks = [...(overlay.remarks ?? [])]
  if (network.settings.selfDeclaredStake && !publicSeed) {
    remarks.push('selfDeclaredStake is on: anyone who can reach the network can claim any stake.')
  }
  if (!network.settings.selfDeclaredStake && founders.length < owners.length) {
    remarks.push('Nodes with no stake only follow: they can register only if selfDeclaredStake is set.')
  }
  return { config, keys: owners.map(({ keys }) => keys), remarks }
}
