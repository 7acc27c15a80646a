import { encodeCbor } from '@quorate/praos/cbor'
import { cardanoHash } from '../src/rules.js'

const filler = (length) => new Uint8Array(length)

/** A Dijkstra block with blank keys and signatures. */
export function buildBlock({
  slot = 100,
  parent = null,
  announces = true,
  certificate = null,
  transactions = [],
  flagged = certificate !== null,
  bodyHash = undefined,
  extraSize = 0,
}) {
  const body = [transactions, certificate && [certificate.signers, certificate.signature], null]
  const bodyBytes = encodeCbor(body)
  const fields = [
    ...[slot, slot, parent, filler(32), filler(32), [filler(64), filler(80)]],
    ...[bodyBytes.length + extraSize, bodyHash ?? cardanoHash(bodyBytes)],
    ...[[filler(32), 0, 0, filler(64)], [12, 0], flagged, announces ? [filler(32), 38] : null],
  ]
  const header = [fields, filler(448)]
  return { bytes: encodeCbor([header, body]), hash: cardanoHash(encodeCbor(header)) }
}
