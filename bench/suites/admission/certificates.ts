import { createRequire } from 'node:module'
import { ed25519 } from '@noble/curves/ed25519.js'
import { decodeCertificate, verifyCertificate } from '@quorate/admission'
import { assert, type Crypto, unwrap } from '@quorate/engine-api'
import { costRatio, interleave, type Row, speedUp, type Trial } from '../../measure.js'
import { contextOf, freshKeys, type Signature, sampleCertificate } from './inputs.js'

const sodium: {
  crypto_sign_verify_detached(signature: Uint8Array, message: Uint8Array, key: Uint8Array): boolean
} = createRequire(import.meta.url)('sodium-native')

interface Trials {
  /** From bytes to verdict. */
  ours(crypto: Crypto): Trial
  bare(verify: (signature: Signature) => boolean): Trial
}

/** One committee, whose context is built once. Every round has a new candidate and new signatures. */
function committeeOf(seats: number): Trials {
  const keys = freshKeys(seats)
  const context = contextOf(keys)
  return {
    ours: (crypto) => () => {
      const { bytes } = sampleCertificate(keys, context)
      return () => unwrap(verifyCertificate(unwrap(decodeCertificate(bytes)), context, { crypto }))
    },
    bare: (verify) => () => {
      const { signatures } = sampleCertificate(keys, context)
      return () => assert(signatures.every(verify), 'the signatures are valid')
    },
  }
}

const bySodium = ({ signature, message, publicKey }: Signature): boolean =>
  sodium.crypto_sign_verify_detached(signature, message, publicKey)
const byNoble = ({ signature, message, publicKey }: Signature): boolean =>
  ed25519.verify(signature, message, publicKey, { zip215: false })

function linearity(crypto: Crypto, smallMs: number, largeMs: number): Row {
  const name = `admission: cost per signature of a certificate of 31 approvals (${crypto})`
  return costRatio({ name, ours: largeMs / 32, baseline: smallMs / 5, against: 'one of 4 approvals' }, 1.1)
}

export async function* fastRows(): AsyncIterable<Row> {
  const [small, large] = [committeeOf(4), committeeOf(31)]
  const ms = await interleave(
    { small: small.ours('fast'), large: large.ours('fast'), floor: large.bare(bySodium) },
    400,
  )
  const name = 'admission: decode and verify a certificate of 31 approvals (fast)'
  yield costRatio({ name, ours: ms.large, baseline: ms.floor, against: '32 bare sodium-native checks' }, 1.15)
  yield linearity('fast', ms.small, ms.large)
}

/** A key gets its table after a dozen checks, so a known committee and an unknown one each have a row. */
export async function* portableRows(): AsyncIterable<Row> {
  const [small, large] = [committeeOf(4), committeeOf(31)]
  const noble = large.bare(byNoble)
  const name = 'admission: decode and verify a certificate of 31 approvals'
  const against = "32 calls of noble's verify"
  const known = await interleave({ small: small.ours('portable'), large: large.ours('portable'), noble }, 40)
  yield speedUp(
    { name: `${name} (portable, committee seen before)`, ours: known.large, baseline: known.noble, against },
    3,
  )
  yield linearity('portable', known.small, known.large)
  const cold = await interleave({ ours: () => committeeOf(31).ours('portable')(), noble }, 10)
  yield speedUp({
    name: `${name} (portable, keys never seen)`,
    ours: cold.ours,
    baseline: cold.noble,
    against,
  })
}
