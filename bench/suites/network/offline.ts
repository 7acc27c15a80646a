import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { encodeChainFile } from '../../../apps/harness/src/network/chain-file.js'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { quorate } from '../../command.js'
import { type Row, widthRow } from '../../measure.js'
import { makeHistory } from './history.js'

/** The commands that need no node, on both back ends. */
export async function* offlineRows(folder: string): AsyncGenerator<Row> {
  const history = await makeHistory(folder, 4, 200)
  const { identity } = await loadNetwork(folder)
  const verifying = (blocks: number, crypto: string): (() => string) => {
    const chain = join(folder, `${blocks}.bin`)
    writeFileSync(chain, Buffer.concat([...encodeChainFile(identity.genesis, history.slice(0, blocks))]))
    return () => quorate(['verify', folder, chain, '--crypto', crypto])
  }
  for (const crypto of ['fast', 'portable']) {
    yield await widthRow(
      `quorate verify, # blocks, ${crypto}`,
      20,
      (blocks) => () => verifying(blocks, crypto),
      1,
    )
  }
}
