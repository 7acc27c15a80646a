import type { Fp2 } from '@noble/curves/abstract/tower.js'
import type { WeierstrassPoint, WeierstrassPointCons } from '@noble/curves/abstract/weierstrass.js'
import { bls12_381 } from '@noble/curves/bls12-381.js'
import { present } from '@quorate/engine-api/basics'
import { sumEach } from './affine-sums.js'
import type { Backend, Group } from './backend.js'
import { combineBySums } from './buckets.js'

type G1 = WeierstrassPoint<bigint>
type G2 = WeierstrassPoint<Fp2>
type Lines = ReturnType<typeof bls12_381.utils.calcPairingPrecomputes>

const { G1, G2, fields, millerLoopBatch, utils } = bls12_381

function groupOf<F>(Point: WeierstrassPointCons<F>): Group<WeierstrassPoint<F>> {
  return {
    decode: (bytes) => Point.fromBytes(bytes),
    encode: (point) => point.toBytes(true),
    isIdentity: (point) => point.is0(),
    negate: (point) => point.negate(),
    sum: (points) => present(sumEach(Point, [points])[0]),
    combine: (points, coefficients) => combineBySums((lists) => sumEach(Point, lists), points, coefficients),
  }
}

function hash(tag: string, message: Uint8Array): G1 {
  return G1.hashToCurve(message, { DST: tag })
}

function millerTerm(point: G1, lines: Lines): [Lines, bigint, bigint] {
  const { x, y } = point.toAffine()
  return [lines, x, y]
}

let negatedGeneratorLines: Lines | undefined
/** The lines of a key take 40 kB, so a long product is taken in parts. */
const termsPerLoop = 64

function pairingsMatch(signature: G1, terms: readonly (readonly [G1, G2])[]): boolean {
  const { Fp12 } = fields
  negatedGeneratorLines ??= utils.calcPairingPrecomputes(G2.Point.BASE.negate())
  let product = Fp12.ONE
  for (let start = 0; start < terms.length; start += termsPerLoop) {
    const part = terms
      .slice(start, start + termsPerLoop)
      .map(([point, key]) => millerTerm(point, utils.calcPairingPrecomputes(key)))
    if (start === 0) part.push(millerTerm(signature, negatedGeneratorLines))
    product = Fp12.mul(product, millerLoopBatch(part))
  }
  return Fp12.eql(Fp12.finalExponentiate(product), Fp12.ONE)
}

const signatures = groupOf(G1.Point)

/** Pure JavaScript, on @noble/curves. */
export const portable: Backend<G2, G1, G1> = {
  crypto: 'portable',
  keys: groupOf(G2.Point),
  signatures,
  hash,
  combineHashes: signatures.combine,
  pairingsMatch,
  constantTime: {
    // A copy of the generator has no table of multiples, which would take longer to build than one key does.
    publicKey: (secret) => G2.Point.fromAffine(G2.Point.BASE.toAffine()).multiply(secret).toBytes(true),
    sign: (secret, tag, message) => hash(tag, message).multiply(secret).toBytes(true),
  },
  exposedPublicKey: (secret) => G2.Point.BASE.multiplyUnsafe(secret).toBytes(true),
  exposedSign: (secret, point) => point.multiplyUnsafe(secret).toBytes(true),
}
