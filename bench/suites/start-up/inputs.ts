import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { simulate } from '@quorate/engine-api/simulator'
import { engineNames } from '../../../apps/harness/src/engines.js'
import { encodeChainFile } from '../../../apps/harness/src/network/chain-file.js'
import { loadAllKeys, loadNetwork } from '../../../apps/harness/src/network/load.js'
import { quorate } from '../../command.js'
import { writeAccounts, writeDossier, writeElection, writeHeaders, writePools } from '../commands/inputs.js'
import { storeHistory } from '../network/history.js'

/** A new network in a folder named after its engine, with its first block in `chain.bin` and in node 0's store. */
async function writeFirstBlock(parent: string, engine: string): Promise<void> {
  const folder = join(parent, engine)
  quorate(['init', '--engine', engine, '--block-ms', '100', folder])
  const loaded = await loadNetwork(folder)
  const network = { config: loaded.file.settings, keys: await loadAllKeys(loaded) }
  const net = await simulate(loaded.factory, { network })
  const blocks = net
    .runUntil(() => net.agreedHeight() > 1, '1m')
    .exportChain(0)
    .slice(0, 1)
  writeFileSync(
    join(folder, 'chain.bin'),
    Buffer.concat([...encodeChainFile(loaded.identity.genesis, blocks)]),
  )
  await storeHistory(folder, blocks)
}

/** Fills a folder with a small input for every offline command. */
export async function writeInputs(folder: string): Promise<void> {
  writePools(folder, 2800)
  writeFileSync(join(folder, 'mainnet.csv'), readFileSync(join(folder, 'stake.csv')))
  await writeElection(folder, 4)
  await writeHeaders(folder, 30)
  writeAccounts(folder, 4)
  writeDossier(folder, 4)
  quorate(['leios', 'keygen'], folder)
  for (const engine of engineNames) await writeFirstBlock(folder, engine)
}
