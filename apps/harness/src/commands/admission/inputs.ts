// The files that the admission commands read. Whatever is wrong with one, the error names it.
import {
  type ChainState,
  type CryptoOptions,
  decodeGenesis,
  decodeRequest,
  type Genesis,
  type Request,
  readHistory,
  readSeed,
  type VaultPurpose,
} from '@quorate/admission/protocol'
import { QuorateError, type Verdict } from '@quorate/engine-api/basics'
import { readBytes } from '../../cli/files.js'

/** What every command that checks signatures takes. */
export interface Options extends CryptoOptions {
  readonly json?: boolean
}

/** A request, with the state that its sidecar proves from genesis. The two are not yet compared. */
export interface Dossier {
  readonly request: Request
  readonly state: ChainState
}

/** Well above any key, envelope or genesis, so that its own decoder says what is wrong with it. */
const maxSmallFileBytes = 1 << 16
export const maxHistoryBytes = 1 << 28

export function readSmallFile(path: string): Uint8Array {
  return readBytes(path, maxSmallFileBytes)
}

/** The value of a verdict on what came from `place`, or an error that names it. */
export function usable<V>(verdict: Verdict<V>, place: string): V {
  if (verdict.ok) return verdict.value
  throw new QuorateError(verdict.code, `${place}: ${verdict.detail}`)
}

function placed(error: unknown, place: string): unknown {
  return error instanceof QuorateError ? new QuorateError(error.code, `${place}: ${error.message}`) : error
}

export function loadGenesis(genesisPath: string, validatorsPath: string): Genesis {
  const files = [readSmallFile(genesisPath), readSmallFile(validatorsPath)] as const
  try {
    return decodeGenesis(...files)
  } catch (error) {
    throw placed(error, (error as QuorateError).code === 'wrong-validators' ? validatorsPath : genesisPath)
  }
}

export function sidecarOf(requestPath: string): string {
  return `${requestPath}.handoffs`
}

/** Fails closed: with no sidecar that authenticates, nothing is known of the committee. */
export function loadDossier(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  options: Options,
): Dossier {
  const genesis = loadGenesis(genesisPath, validatorsPath)
  const request = usable(decodeRequest(readSmallFile(requestPath)), requestPath)
  const sidecar = sidecarOf(requestPath)
  return {
    request,
    state: usable(readHistory(genesis, readBytes(sidecar, maxHistoryBytes), options), sidecar),
  }
}

export async function loadSeed(
  path: string,
  options?: CryptoOptions & { readonly purpose?: VaultPurpose },
): Promise<Uint8Array> {
  const file = readSmallFile(path)
  const password = async (): Promise<Uint8Array> =>
    (await import('../../cli/password.js')).readPassword(`Password of ${path}`)
  return readSeed(file, password, options).catch((error: unknown) => Promise.reject(placed(error, path)))
}
