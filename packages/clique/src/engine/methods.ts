// geth's `clique_*` methods, and the `eth_*` reads that a client needs to follow headers.
import type { Chain } from '@quorate/engine-api'
import { digestId, fromId, type Id, present, QuorateError } from '@quorate/engine-api/basics'
import { hexDigits, parseSettings, unknownMethod } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { decodeBlock } from '../block/block.js'
import { headerToJson, toQuantity } from '../header/json.js'
import type { SealedHeader } from '../header/seal.js'
import { inTurnDifficulty } from '../rules/format.js'
import type { Snapshot } from '../rules/snapshot.js'
import { snapshotToJson } from '../rules/snapshot-json.js'
import { History } from './history.js'
import type { CliqueTypes, Network } from './types.js'

type View = Chain<CliqueTypes>
type Query = (params: unknown, chain: View) => unknown

const hexId = (bytes: number): v.GenericSchema<string, Id> =>
  v.pipe(
    hexDigits(bytes),
    v.transform((digits): Id => `0x${digits}`),
  )
const address = hexId(20)
const hash = hexId(32)
const tagHelp = 'expected a block number in hex, "latest", "pending" or "earliest"'
const tag = v.nullish(
  v.pipe(
    v.string(tagHelp),
    v.regex(/^(0x[0-9a-fA-F]{1,16}|latest|pending|earliest|safe|finalized)$/, tagHelp),
  ),
  'latest',
)
const statusBlocks = 64

function read<const I extends v.TupleItems>(
  items: I,
  params: unknown,
): v.InferOutput<v.TupleSchema<I, undefined>> {
  return parseSettings(v.tuple(items, 'expected a list of parameters'), params ?? [], 'bad-params')
}

export function parseCommand(method: string, params: unknown): CliqueTypes['command'] {
  if (method === 'clique_discard') return { address: read([address], params)[0] }
  if (method !== 'clique_propose') throw unknownMethod(method, ['clique_propose', 'clique_discard'])
  const [target, authorize] = read([address, v.boolean()], params)
  return { address: target, authorize }
}

/** The answers of one engine. */
export class Queries {
  readonly #network: Network
  readonly #history: History
  readonly #methods: Readonly<Record<string, Query>> = {
    clique_getSnapshot: (params, chain) =>
      snapshotToJson(this.#network.config, this.#snapshot(chain, this.#height(params, chain))),
    clique_getSnapshotAtHash: (params, chain) =>
      snapshotToJson(this.#network.config, this.#snapshot(chain, read([hash], params)[0])),
    clique_getSigners: (params, chain) => this.#signers(chain, this.#height(params, chain)),
    clique_getSignersAtHash: (params, chain) => this.#signers(chain, read([hash], params)[0]),
    clique_getSigner: (params, chain) => this.#sealer(params, chain),
    clique_status: (_params, chain) => this.#status(chain),
    eth_chainId: () => toQuantity(this.#network.chainId),
    eth_blockNumber: (_params, chain) => toQuantity(chain.head.header.height),
    eth_getBlockByNumber: (params, chain) => this.#block(chain, this.#height(params, chain)),
    eth_getBlockByHash: (params, chain) => this.#block(chain, read([hash], params)[0]),
    net_version: () => String(this.#network.chainId),
  }

  constructor(network: Network) {
    this.#network = network
    this.#history = new History(network)
  }

  answer(method: string, params: unknown, chain: View): unknown {
    if (!Object.hasOwn(this.#methods, method)) throw unknownMethod(method, Object.keys(this.#methods))
    return present(this.#methods[method])(params, chain)
  }

  #height(params: unknown, chain: View): bigint {
    const [name] = read([tag], params)
    if (name === 'safe' || name === 'finalized')
      throw new QuorateError('bad-params', `Clique has no ${name} block`)
    if (name === 'earliest') return this.#network.genesis.header.height
    return name.startsWith('0x') ? BigInt(name) : chain.head.header.height
  }

  #header(chain: View, place: bigint | Id): SealedHeader {
    const header = this.#history.header(chain, place)
    if (!header) throw new QuorateError('unknown-block', `unknown block ${place}`)
    return header
  }

  #snapshot(chain: View, place: bigint | Id): Snapshot {
    return this.#history.snapshot(chain, this.#header(chain, place))
  }

  #signers(chain: View, place: bigint | Id): readonly Id[] {
    return this.#history.signers(chain, this.#header(chain, place))
  }

  /** Transactions are opaque here, so they are always listed by the ids that the node knows them by. */
  #block(chain: View, place: bigint | Id): unknown {
    const block = this.#history.block(chain, place)
    if (!block) return null
    const { header, payload, size } = block
    const transactions = payload.transactions.map(digestId)
    return { ...headerToJson(header), ...(size && { size: toQuantity(size) }), transactions, uncles: [] }
  }

  /** The block is named by number, tag or hash, or given whole as RLP. */
  #sealer(params: unknown, chain: View): Id {
    const [given] = read([v.nullish(v.string(), 'latest')], params)
    let header: SealedHeader
    if (/^0x([0-9a-fA-F]{2}){33,}$/.test(given)) {
      const block = decodeBlock(this.#network.backend, fromId(given as Id), true)
      if (!block.ok) throw new QuorateError('bad-params', block.detail)
      header = block.value.header
    } else
      header = this.#header(chain, given.length >= 64 ? read([hash], params)[0] : this.#height(params, chain))
    if (!header.sealer)
      throw new QuorateError('unrecoverable-seal', `block ${header.fields.number} has no valid seal`)
    return header.sealer
  }

  /** As in geth: the 64 blocks before the head, which is itself left out. */
  #status(chain: View): unknown {
    const end = Number(chain.head.header.height)
    const start = Math.max(Number(this.#network.genesis.header.height) + 1, end - statusBlocks)
    const sealerActivity: Record<Id, number> = Object.fromEntries(
      chain.head.state.signers.map((signer) => [signer, 0]),
    )
    let inTurn = 0
    for (let number = start; number < end; number++) {
      const { sealer, fields } = this.#header(chain, BigInt(number))
      sealerActivity[present(sealer)] = (sealerActivity[present(sealer)] ?? 0) + 1
      if (fields.difficulty === inTurnDifficulty) inTurn++
    }
    const numBlocks = Math.max(0, end - start)
    return { inturnPercent: numBlocks > 0 ? (100 * inTurn) / numBlocks : 0, sealerActivity, numBlocks }
  }
}
