import { keccak_256 } from '@noble/hashes/sha3.js'
import { type Id, present, QuorateError, toId } from '@quorate/engine-api/basics'
import { toAddress } from '../header/extra-data.js'
import { toQuantity } from '../header/json.js'
import { resolveConfig } from '../rules/config.js'
import { type GenesisOptions, genesisFields } from '../rules/sealing.js'
import { type Client, dialects, forkKeys } from './clients.js'
import { readGenesis } from './read.js'

/** A new chain, with every fork up to London active from block 0. */
export interface GenesisPlan extends GenesisOptions {
  /** With `both`, the default, the file has each client's keys. */
  readonly client?: Client | 'both'
  readonly chainId: number
  readonly period: number
  readonly epoch?: number
  /** In wei. */
  readonly balances?: readonly (readonly [address: string, balance: bigint])[]
}

/** A mistyped signer can halt a chain for good, so an address in mixed case must pass EIP-55's checksum. */
function checkedAddress(text: string): Id {
  const address = toAddress(text)
  const digits = text.slice(-40)
  const hash = toId(keccak_256(new TextEncoder().encode(address.slice(2)))).slice(2)
  const spelled = [...address.slice(2)]
    .map((digit, index) => (hash.charAt(index) >= '8' ? digit.toUpperCase() : digit))
    .join('')
  if (![spelled, digits.toLowerCase(), digits.toUpperCase()].includes(digits)) {
    throw new QuorateError(
      'bad-checksum',
      `the capitals of ${text} do not match its checksum, so it may be mistyped`,
    )
  }
  return address
}

/** The JSON of a `genesis.json`. Throws rather than give one in which `readGenesis` would find an error. */
export function writeGenesis(plan: GenesisPlan): Record<string, unknown> {
  const { client = 'both', chainId, period, epoch, signers, balances = [] } = plan
  const rules = resolveConfig({ period, epoch, londonBlock: 0 })
  const fields = genesisFields(rules, { ...plan, signers: signers.map(checkedAddress) })
  const alloc = new Map(
    balances.map(([address, balance]) => [
      checkedAddress(address).slice(2),
      { balance: toQuantity(balance) },
    ]),
  )
  if (alloc.size < balances.length) throw new QuorateError('bad-genesis', 'an address is funded twice')
  const clients = client === 'both' ? (['geth', 'besu'] as const) : [client]
  const timing = clients.flatMap((name) => [
    [dialects[name].period, rules.period],
    [dialects[name].epoch, rules.epoch],
  ])
  const json = {
    config: {
      chainId,
      ...Object.fromEntries(forkKeys.map((key) => [key, 0])),
      clique: Object.fromEntries(timing),
    },
    nonce: '0x0',
    timestamp: toQuantity(fields.timestamp),
    extraData: toId(fields.extraData),
    gasLimit: toQuantity(fields.gasLimit),
    difficulty: toQuantity(fields.difficulty),
    mixHash: toId(fields.mixHash),
    coinbase: fields.miner,
    baseFeePerGas: toQuantity(present(fields.baseFeePerGas)),
    alloc: Object.fromEntries(alloc),
  }
  const fault = clients
    .flatMap((name) => readGenesis(json, name).findings)
    .find(({ severity }) => severity === 'error')
  if (fault) throw new QuorateError(fault.code, fault.message)
  return json
}
