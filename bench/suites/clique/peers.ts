import { createBlock, createBlockHeaderFromRLP } from '@ethereumjs/block'
import { CliqueConsensus, createBlockchain } from '@ethereumjs/blockchain'
import { Common, ConsensusAlgorithm, Hardfork } from '@ethereumjs/common'
import { RLP } from '@ethereumjs/rlp'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { assert, present } from '@quorate/engine-api/basics'
import { native, period } from './chains.js'

/** No rules: RLP in and out, three hashes with noble, and libsecp256k1's recovery. */
export function bareLoop(headers: readonly Uint8Array[]): void {
  for (const header of headers) {
    const fields = RLP.decode(header) as Uint8Array[]
    const extraData = present(fields[12])
    keccak_256(header)
    fields[12] = extraData.subarray(0, -65)
    const key = native.ecdsaRecover(
      extraData.subarray(-65, -1),
      extraData.at(-1),
      keccak_256(RLP.encode(fields)),
      false,
    )
    keccak_256(key.subarray(1))
  }
}

/** Sets up @ethereumjs/blockchain on the first header, and gives the work of importing the others. */
export async function ethereumjsImport([first, ...headers]: readonly Uint8Array[]): Promise<
  () => Promise<void>
> {
  const common = new Common({
    hardfork: Hardfork.Chainstart,
    chain: {
      name: 'bench',
      chainId: 1337,
      genesis: { gasLimit: 0, difficulty: 1, nonce: '0x0000000000000000', extraData: '0x' },
      hardforks: [{ name: Hardfork.Chainstart, block: 0 }],
      bootstrapNodes: [],
      consensus: { type: 'poa', algorithm: 'clique', clique: { period, epoch: 30_000 } },
    },
  })
  const blockchain = await createBlockchain({
    common,
    genesisBlock: createBlock({ header: createBlockHeaderFromRLP(present(first), { common }) }, { common }),
    validateBlocks: false,
    validateConsensus: true,
    consensusDict: { [ConsensusAlgorithm.Clique]: new CliqueConsensus() },
  })
  return async () => {
    for (const header of headers) await blockchain.putHeader(createBlockHeaderFromRLP(header, { common }))
    assert(
      (await blockchain.getCanonicalHeadHeader()).number === BigInt(headers.length),
      'the peer took every header',
    )
  }
}
