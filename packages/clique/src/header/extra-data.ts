import { fromId, type Id, QuorateError, toId } from '@quorate/engine-api/basics'
import { join } from './rlp.js'

/** `extraData` is a vanity, then on a checkpoint the signers, then the seal. */
export const vanityBytes = 32
export const addressBytes = 20
export const sealBytes = 65

/** An address in any letter case, with or without `0x`, as an id. Throws `bad-address` for anything else. */
export function toAddress(text: unknown): Id {
  if (typeof text !== 'string' || !/^(0x)?[0-9a-f]{40}$/i.test(text)) {
    // The text is not shown: it may be a secret key, pasted by mistake.
    throw new QuorateError('bad-address', 'expected an address of 40 hex digits')
  }
  return `0x${text.slice(-40).toLowerCase()}`
}

/** The addresses between vanity and seal, as written. Like geth, it ignores a partial one at the end. */
export function listedSigners(extraData: Uint8Array): Id[] {
  const signers: Id[] = []
  for (let end = vanityBytes + addressBytes; end <= extraData.length - sealBytes; end += addressBytes) {
    signers.push(toId(extraData.subarray(end - addressBytes, end)))
  }
  return signers
}

/** Each address once, in the ascending byte order that decides turns. */
export function ascending(addresses: Iterable<Id>): Id[] {
  return [...new Set(addresses)].sort()
}

/** `extraData` with a seal of zeros. */
export function buildExtraData(signers: readonly Id[], vanity: Uint8Array = new Uint8Array()): Uint8Array {
  if (vanity.length > vanityBytes) {
    throw new QuorateError(
      'bad-vanity',
      `vanity: expected at most ${vanityBytes} bytes, got ${vanity.length}`,
    )
  }
  return join([
    vanity,
    new Uint8Array(vanityBytes - vanity.length),
    ...signers.map(fromId),
    new Uint8Array(sealBytes),
  ])
}
