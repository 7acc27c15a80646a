import { type Client, type Genesis, readGenesis } from '@quorate/clique/genesis'
import { QuorateError } from '@quorate/engine-api/basics'
import { parse } from 'lossless-json'
import { readText } from '../cli/files.js'

const maxGenesisBytes = 128 << 20

/** Reads a geth or Besu `genesis.json`. Numbers are kept as text, since balances go far beyond 2^53. */
export function readGenesisFile(path: string, client?: Client): Genesis {
  const text = readText(path, maxGenesisBytes)
  try {
    return readGenesis(
      parse(text, undefined, (digits) => digits),
      client,
    )
  } catch (cause) {
    if (cause instanceof RangeError)
      throw new QuorateError('bad-genesis', `${path} is nested too deeply`, { cause })
    const message = (cause as Error).message.replace(
      /at position (\d+)$/,
      (_match, position) => `on line ${text.slice(0, Number(position)).split('\n').length}`,
    )
    throw new QuorateError(
      'bad-genesis',
      `${path}: ${cause instanceof SyntaxError ? 'not valid JSON: ' : ''}${message}`,
      { cause },
    )
  }
}
