// The bytes of votes and certificates: strict CBOR, so each has one encoding. The first item names the
// layout, and a changed layout takes a new number.
//
//   persistent vote = [0, election, message, voter, signature]
//   lottery vote    = [1, election, message, voter, eligibility proof, signature]
//   certificate     = [2, election, message, bitmap, [* [voter, eligibility proof]], aggregate signature]
import type { Verdict } from '@quorate/engine-api/basics'
import { type CborReader, decodeCbor, encodeCbor } from '@quorate/praos/cbor'
import { maxCommitteeSize } from '../sortition/ranges.js'

/** What is voted on. */
export interface Motion {
  /** Any number below 2^64 that is used once per epoch, such as a round or a slot. */
  readonly election: bigint
  /** At most `maxMessageBytes`, such as a block hash. */
  readonly message: Uint8Array
}

/** One pool's vote. Nothing about it has been checked. */
export interface Vote extends Motion {
  /** The pool's index in the committee's `split.pools`. */
  readonly voter: number
  /** A lottery voter's eligibility proof. A persistent vote has none. */
  readonly proof?: Uint8Array
  readonly signature: Uint8Array
}

/** Many votes for one motion. Nothing about it has been checked. */
export interface Certificate extends Motion {
  /** A bit per persistent seat, with voter 0 in the high bit of the first byte. */
  readonly persistentVoters: Uint8Array
  /** In ascending order. Each proof is carried whole, since a sum of them would let pools grind for seats. */
  readonly lotteryVoters: readonly { readonly voter: number; readonly proof: Uint8Array }[]
  /** The sum of every voter's signature. */
  readonly signature: Uint8Array
}

/** The longest message that can be voted on. Vote on the hash of anything longer. */
export const maxMessageBytes = 1024

const layouts = { persistentVote: 0, lotteryVote: 1, certificate: 2 } as const
// Not imported from the BLS module, which the planner would then have to load.
const pointBytes = 48
const maxLotteryVoters = 65_536

/** A vote's bytes. */
export function encodeVote({ election, message, voter, proof, signature }: Vote): Uint8Array {
  return encodeCbor(
    proof
      ? [layouts.lotteryVote, election, message, voter, proof, signature]
      : [layouts.persistentVote, election, message, voter, signature],
  )
}

/** A certificate's bytes. */
export function encodeCertificate(certificate: Certificate): Uint8Array {
  const { election, message, persistentVoters, lotteryVoters, signature } = certificate
  const draws = lotteryVoters.map(({ voter, proof }) => [voter, proof])
  return encodeCbor([layouts.certificate, election, message, persistentVoters, draws, signature])
}

function readMotion(cbor: CborReader): Motion {
  return { election: cbor.bigUint(), message: cbor.bytesUpTo(maxMessageBytes) }
}

/** Reads a vote, or refuses it as `malformed-vote`. The result shares memory with `bytes`. */
export function decodeVote(bytes: Uint8Array): Verdict<Vote> {
  return decodeCbor(bytes, 'malformed-vote', (cbor) =>
    cbor.array(() => {
      const layout = cbor.uint(layouts.lotteryVote)
      const { election, message } = readMotion(cbor)
      const voter = cbor.uint()
      const proof = layout === layouts.lotteryVote ? cbor.bytes(pointBytes) : undefined
      return { election, message, voter, proof, signature: cbor.bytes(pointBytes) }
    }),
  )
}

/** Reads a certificate, or refuses it as `malformed-certificate`. The result shares memory with `bytes`. */
export function decodeCertificate(bytes: Uint8Array): Verdict<Certificate> {
  return decodeCbor(bytes, 'malformed-certificate', (cbor) =>
    cbor.array(() => {
      if (cbor.uint() !== layouts.certificate) cbor.fail(`layout ${layouts.certificate}`)
      return {
        ...readMotion(cbor),
        persistentVoters: cbor.bytesUpTo(maxCommitteeSize / 8),
        lotteryVoters: cbor.list(maxLotteryVoters, () =>
          cbor.array(() => ({ voter: cbor.uint(), proof: cbor.bytes(pointBytes) })),
        ),
        signature: cbor.bytes(pointBytes),
      }
    }),
  )
}

/** Whether bytes are laid out as a certificate and not as a vote, judged by their first item alone. */
export function isCertificateLayout(bytes: Uint8Array): boolean {
  return bytes[1] === layouts.certificate
}

/** The size of a certificate of a 32-byte message in a 32-bit election, with the largest candidates as voters. */
export function certificateBytes(persistentSeats: number, lotteryVoters: number): number {
  const point = new Uint8Array(pointBytes)
  return encodeCertificate({
    election: 1n << 31n,
    message: new Uint8Array(32),
    persistentVoters: new Uint8Array(Math.ceil(persistentSeats / 8)),
    lotteryVoters: Array.from({ length: lotteryVoters }, (_, at) => ({
      voter: persistentSeats + at,
      proof: point,
    })),
    signature: point,
  }).length
}
