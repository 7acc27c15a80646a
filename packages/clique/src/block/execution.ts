// `Payload.execution` reaches a header in one of three ways, and the header alone says which:
//
//   what the application gives     stateRoot    receiptsRoot        in the body
//   `encodeExecution(...)`         its own      its own             nothing
//   any other bytes                zero         their Keccak-256    the bytes, as a fourth item
//   nothing                        zero         zero                nothing
import { RLP } from '@ethereumjs/rlp'
import { equalBytes } from '@quorate/engine-api/basics'
import type { Keccak } from '../crypto/backend.js'
import { isFilledWith } from '../header/header.js'
import { readInteger, readList } from '../header/rlp.js'
import type { Execution } from '../rules/sealing.js'

/** A `Payload.execution` that puts these values in the header's own fields. The state root must not be zero. */
export function encodeExecution({ stateRoot, receiptsRoot, logsBloom, gasUsed }: Execution): Uint8Array {
  return RLP.encode([stateRoot, receiptsRoot, logsBloom, gasUsed])
}

/** Reads `encodeExecution`, or gives `undefined` for any other bytes. */
export function decodeExecution(bytes: Uint8Array): Execution | undefined {
  const [stateRoot, receiptsRoot, logsBloom, gas] =
    readList(bytes, 4)?.map(({ start, end }) => bytes.subarray(start, end)) ?? []
  if (stateRoot?.length !== 32 || receiptsRoot?.length !== 32 || logsBloom?.length !== 256) return undefined
  if (!gas || gas.length > 8 || isFilledWith(stateRoot, 0)) return undefined
  const execution = {
    stateRoot,
    receiptsRoot,
    logsBloom,
    gasUsed: readInteger(gas, { start: 0, end: gas.length }),
  }
  return equalBytes(encodeExecution(execution), bytes) ? execution : undefined
}

const zeroHash = new Uint8Array(32)

/** The header fields for a payload's `execution`, and the bytes that the body must carry for it. */
export function placeExecution(
  keccak: Keccak,
  execution?: Uint8Array,
): { fields: Partial<Execution>; carried?: Uint8Array } {
  if (!execution?.length) return { fields: { stateRoot: zeroHash, receiptsRoot: zeroHash } }
  const fields = decodeExecution(execution)
  return fields
    ? { fields }
    : { fields: { stateRoot: zeroHash, receiptsRoot: keccak(execution) }, carried: execution }
}

/** The inverse of `placeExecution`, or `undefined` if `carried` is not what the header commits to. */
export function recoverExecution(
  keccak: Keccak,
  fields: Execution,
  carried?: Uint8Array,
): { execution?: Uint8Array } | undefined {
  if (!isFilledWith(fields.stateRoot, 0)) return carried ? undefined : { execution: encodeExecution(fields) }
  if (!carried) return isFilledWith(fields.receiptsRoot, 0) ? {} : undefined
  return equalBytes(keccak(carried), fields.receiptsRoot) ? { execution: carried } : undefined
}
