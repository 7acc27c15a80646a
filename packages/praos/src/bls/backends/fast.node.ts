// Native blst decodes and adds points, and mcl (WebAssembly) hashes to G1 and pairs them. The blst binding
// is made for keys in G1, so the roles are swapped: its PublicKey is our signature, and its Signature our key.
import blst from '@chainsafe/blst'
import { expand_message_xmd } from '@noble/curves/abstract/hash-to-curve.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { assert, present } from '@quorate/engine-api/basics'
import mcl from 'mcl-wasm'
import { signatureTag } from '../suite.js'
import type { Backend, Group } from './backend.js'
import { combineBySums } from './buckets.js'
import { portable } from './portable.js'

type Key = blst.Signature
type Signature = blst.PublicKey

const generatorHex =
  '93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e' +
  '024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8'
const identityFlag = 0x40
const signFlag = 0x20
const fieldBytes = 48
/** mcl copies its input to a small stack, and overflowing that corrupts the instance. */
const maxVector = 1024
const maxMessageBytes = 1024

function groupOf<P extends Key | Signature>(
  Point: { fromBytes(bytes: Uint8Array, checkSubgroup: boolean): P },
  sum: Group<P>['sum'],
): Group<P> {
  const sumEach = (lists: P[][]): P[] =>
    lists.map((list) => (list.length === 1 ? present(list[0]) : sum(list)))
  return {
    decode: (bytes) => Point.fromBytes(bytes, true),
    encode: (point) => new Uint8Array(point.toBytes(true)),
    isIdentity: (point) => (present(point.toBytes(true)[0]) & identityFlag) !== 0,
    negate(point) {
      const bytes = point.toBytes(true)
      const flags = present(bytes[0])
      return flags & identityFlag ? point : Point.fromBytes(bytes.fill(flags ^ signFlag, 0, 1), false)
    },
    sum,
    combine: (points, coefficients) => combineBySums(sumEach, points, coefficients),
  }
}

function toField(bytes: Uint8Array): mcl.Fp {
  const element = new mcl.Fp()
  element.setBigEndianMod(bytes)
  return element
}

function toScalar(value: bigint): mcl.Fr {
  const scalar = new mcl.Fr()
  scalar.setStr(value.toString(16), 16)
  return scalar
}

/** The field elements of an uncompressed point. Passing these spares mcl a square root and a subgroup check. */
function coordinatesOf(point: Key | Signature): (index: number) => mcl.Fp {
  const bytes = point.toBytes(false)
  return (index) => toField(bytes.subarray(index * fieldBytes, (index + 1) * fieldBytes))
}

function toG1(signature: Signature): mcl.G1 {
  const coordinate = coordinatesOf(signature)
  const point = new mcl.G1()
  point.setX(coordinate(0))
  point.setY(coordinate(1))
  point.setZ(toField(Uint8Array.of(1)))
  return point
}

function toExtension(real: mcl.Fp, imaginary: mcl.Fp): mcl.Fp2 {
  const element = new mcl.Fp2()
  element.set_a(real)
  element.set_b(imaginary)
  return element
}

function toG2(key: Key): mcl.G2 {
  const coordinate = coordinatesOf(key)
  const point = new mcl.G2()
  // The encoding puts the imaginary part first.
  point.setX(toExtension(coordinate(1), coordinate(0)))
  point.setY(toExtension(coordinate(3), coordinate(2)))
  point.setZ(toExtension(toField(Uint8Array.of(1)), new mcl.Fp()))
  return point
}

/** RFC 9380's hash_to_curve. mcl has the signature tag built in, and for another maps the two halves. */
function hash(tag: string, message: Uint8Array): mcl.G1 {
  if (tag === signatureTag && message.length <= maxMessageBytes) return mcl.hashAndMapToG1(message)
  const uniform = expand_message_xmd(message, tag, 128, sha256)
  return mcl.add(toField(uniform.subarray(0, 64)).mapToG1(), toField(uniform.subarray(64)).mapToG1())
}

function combineHashes(hashes: mcl.G1[], coefficients: readonly bigint[]): mcl.G1 {
  let total = new mcl.G1()
  for (let start = 0; start < hashes.length; start += maxVector) {
    const scalars = coefficients.slice(start, start + maxVector).map(toScalar)
    total = mcl.add(total, mcl.mulVec(hashes.slice(start, start + maxVector), scalars))
  }
  return total
}

async function initialise(): Promise<Backend<Key, Signature, mcl.G1>> {
  await mcl.init(mcl.BLS12_381)
  mcl.setETHserialization(true)
  mcl.setMapToMode(mcl.IRTF)
  const memory = mcl.getMemory()
  const generator = toG2(blst.Signature.fromHex(generatorHex))
  const negatedGeneratorLines = new mcl.PrecomputedG2(mcl.neg(generator))
  return {
    crypto: 'fast',
    keys: groupOf(blst.Signature, blst.aggregateSignatures),
    signatures: groupOf(blst.PublicKey, blst.aggregatePublicKeys),
    hash,
    combineHashes,
    pairingsMatch(signature, [first, ...rest]) {
      // mcl has one instance per thread. A new one would lack our lines, and refuse every signature.
      assert(
        mcl.getMemory() === memory,
        'no other code starts mcl-wasm again (else use the portable back end)',
      )
      const [point, key] = present(first)
      const product = rest.reduce(
        (product, [point, key]) => mcl.mul(product, mcl.millerLoop(point, toG2(key))),
        mcl.precomputedMillerLoop2mixed(point, toG2(key), toG1(signature), negatedGeneratorLines),
      )
      return mcl.finalExp(product).isOne()
    },
    // mcl's multiplication takes time that depends on the scalar.
    constantTime: portable.constantTime,
    exposedPublicKey: (secret) => mcl.mul(generator, toScalar(secret)).serialize(),
    exposedSign: (secret, point) => mcl.mul(point, toScalar(secret)).serialize(),
  }
}

let loading: Promise<Backend<unknown, unknown, unknown>> | undefined

/** Starts mcl, once per thread. */
export function loadFast(): Promise<Backend<unknown, unknown, unknown>> {
  loading ??= initialise()
  return loading
}
