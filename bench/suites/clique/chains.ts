import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { gunzipSync } from 'node:zlib'
import { RLP } from '@ethereumjs/rlp'
import { secp256k1 } from '@noble/curves/secp256k1.js'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { type CliqueRules, loadRules } from '@quorate/clique'
import { readPrefix } from '@quorate/clique/audit'
import { type Id, present } from '@quorate/engine-api/basics'
import { vectorPath } from '../../../test-support/vectors.js'

export const period = 5
export const native = createRequire(import.meta.url)('secp256k1/bindings.js')

export interface Signer {
  readonly key: Uint8Array
  readonly address: Id
}

/** Fresh keys, in the order of their turns. */
export function freshSigners(rules: CliqueRules, count: number): Signer[] {
  return Array.from({ length: count }, () => new Uint8Array(randomBytes(32)))
    .map((key) => ({ key, address: rules.addressOf(key) }))
    .sort((left, right) => (left.address < right.address ? -1 : 1))
}

/** One nonce for every seal makes signing a multiplication. It gives the keys away, and recovery costs the same. */
function quickSigner(): (digest: Uint8Array, key: bigint) => Uint8Array {
  const { Fn, BASE } = secp256k1.Point
  const nonce = Fn.fromBytes(secp256k1.utils.randomSecretKey())
  const { x: r, y } = BASE.multiply(nonce).toAffine()
  const inverse = Fn.inv(nonce)
  const hex = (value: bigint): string => value.toString(16).padStart(64, '0')
  return (digest, key) => {
    const s = (inverse * (BigInt(`0x${Buffer.from(digest).toString('hex')}`) + r * key)) % Fn.ORDER
    return Buffer.from(`${hex(r)}${hex(s)}0${y & 1n}`, 'hex')
  }
}

function longList(parts: readonly Uint8Array[]): Uint8Array {
  const length = parts.reduce((total, part) => total + part.length, 0)
  const joined = Buffer.concat([Uint8Array.of(0xf9, length >> 8, length & 0xff), ...parts])
  return new Uint8Array(joined.buffer, joined.byteOffset, joined.length)
}

/** A genesis and `length` empty blocks, all in turn, several times faster than `rules.seal` makes them. */
export function* generateChain(
  rules: CliqueRules,
  signers: readonly Signer[],
  length: number,
): Generator<Uint8Array> {
  const genesis = rules.genesis({ signers: signers.map(({ address }) => address) }).header
  const fields = (RLP.decode(genesis.bytes) as Uint8Array[]).map((field) => RLP.encode(field))
  const roots = Buffer.concat([...fields.slice(1, 7), RLP.encode(2)])
  const [gas, tail] = [Buffer.concat(fields.slice(9, 11)), Buffer.concat(fields.slice(13))]
  const keys = signers.map(({ key }) => secp256k1.Point.Fn.fromBytes(key))
  const sign = quickSigner()
  let bytes = genesis.bytes
  yield bytes
  for (let number = 1; number <= length; number++) {
    const head = [RLP.encode(keccak_256(bytes)), roots, RLP.encode(number), gas, RLP.encode(number * period)]
    const unsealed = genesis.fields.extraData.subarray(0, number % rules.config.epoch === 0 ? -65 : 32)
    const seal = sign(
      keccak_256(longList([...head, RLP.encode(unsealed), tail])),
      present(keys[number % keys.length]),
    )
    bytes = longList([...head, RLP.encode(Buffer.concat([unsealed, seal])), tail])
    yield bytes
  }
}

/** The real chain `long-53k` where the outside vectors are at hand, and else a generated one as long. */
export async function longChain(): Promise<{ name: string; headers: Uint8Array[] }> {
  if (!process.env.QUORATE_VECTORS) {
    const rules = await loadRules({ period })
    return {
      name: '53,377 generated headers',
      headers: [...generateChain(rules, freshSigners(rules, 3), 53_376)],
    }
  }
  const parts = [1, 2].map((part) =>
    readFileSync(vectorPath(`clique/data/chains/long-53k.part${part}.rlp.gz`)),
  )
  const bytes = new Uint8Array(gunzipSync(Buffer.concat(parts)))
  const headers: Uint8Array[] = []
  for (let item = readPrefix(bytes, 0); item; item = readPrefix(bytes, item.end))
    headers.push(bytes.subarray(item.offset, item.end))
  return { name: 'long-53k', headers }
}
