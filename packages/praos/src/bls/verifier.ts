import { type Check, digestId, equalBytes, present, QuorateError, Recent } from '@quorate/engine-api/basics'
import type { Backend } from './backends/backend.js'
import { type Equation, judge } from './batch.js'
import { KnownSignatures, sumWithout } from './known-signatures.js'
import { contentKey, type Decoded, Points } from './points.js'
import { isDomainTag, keyBytes, signatureBytes } from './suite.js'

/** A check of one signature by many keys. Each key must have proved possession. */
export interface AggregateCheck extends Check {
  /**
   * The committee that `keys` are drawn from, in the same order. Given the same array each time, their sum
   * is found as the committee's total less the absent. It affects the speed only.
   */
  readonly among?: readonly Uint8Array[]
}

/** A message under a domain tag, with the signatures of it that single keys are known to have made. */
interface Subject<K, S, H> {
  readonly hash: H
  readonly signatures: KnownSignatures<K, S>
}

interface Roster<K> {
  readonly members: readonly Decoded<K>[]
  readonly total: K
}

/** A check that needs a pairing. */
interface Open<K, S, H> extends Equation<K, S, H> {
  /** Remembers the answer, where that can spare a pairing later. */
  readonly learn?: (holds: boolean) => void
}

/** The largest committee. */
const rememberedKeys = 65_536
const rememberedSignatures = 2048
const rememberedSubjects = 64
const maxVerbatimMessageBytes = 128

/** Every rule about which signatures are accepted. What it remembers changes its speed, never its answers. */
export class Verifier<K, S, H> {
  readonly keys: Points<K>
  readonly signatures: Points<S>
  readonly #backend: Backend<K, S, H>
  readonly #subjects = new Recent<string, Subject<K, S, H>>(rememberedSubjects)
  readonly #proofs = new Recent<string, boolean>(2 * rememberedKeys)
  readonly #rosters = new WeakMap<readonly Uint8Array[], Roster<K>>()

  constructor(backend: Backend<K, S, H>) {
    this.#backend = backend
    this.keys = new Points(backend.keys, keyBytes, rememberedKeys)
    this.signatures = new Points(backend.signatures, signatureBytes, rememberedSignatures)
  }

  verify(checks: readonly AggregateCheck[]): boolean[] {
    const prepared = checks.map((check) => this.#prepare(check))
    const open = prepared.filter((item) => typeof item !== 'boolean')
    const answers = judge(this.#backend, open)
    for (const [index, { learn }] of open.entries()) learn?.(present(answers[index]))
    let next = 0
    return prepared.map((item) => (typeof item === 'boolean' ? item : present(answers[next++])))
  }

  aggregate(signatures: readonly Uint8Array[]): Uint8Array {
    const points = signatures.map((signature) => this.signatures.decode(signature)?.point)
    const { sum, encode } = this.#backend.signatures
    if (points.length > 0 && points.every((point) => point !== undefined)) return encode(sum(points))
    throw new QuorateError('bad-aggregate', 'an aggregate needs one or more signatures, each a valid point')
  }

  hash(scheme: string, message: Uint8Array): H {
    return this.#subject(scheme, message).hash
  }

  /** The answer, if it takes no pairing to find. */
  #prepare({ scheme, keys, message, signature, among }: AggregateCheck): boolean | Open<K, S, H> {
    const signers = this.#decodeKeys(keys)
    if (signers === undefined || !isDomainTag(scheme)) return false
    const signer = signers.length === 1 ? signers[0] : undefined
    if (signer && equalBytes(signer.bytes, message)) return this.#prepareProof(scheme, signer, signature)
    const subject = this.#subject(scheme, message)
    const recalled = subject.signatures.judge(signers, signature)
    if (recalled !== undefined) return recalled
    const claimed = this.signatures.decode(signature)
    if (claimed === undefined) return false
    if (signer) {
      const learn = (holds: boolean): void => {
        if (holds) subject.signatures.add(signer, claimed)
      }
      return { key: signer.point, signature: claimed.point, hash: subject.hash, learn }
    }
    const key = this.#sumKeys(signers, among)
    return !this.#backend.keys.isIdentity(key) && { key, signature: claimed.point, hash: subject.hash }
  }

  /** Proofs of possession come back every epoch, so their answers are kept for as long as keys are. */
  #prepareProof(scheme: string, key: Decoded<K>, proof: Uint8Array): boolean | Open<K, S, H> {
    if (proof.length !== signatureBytes) return false
    const name = contentKey(key.bytes) + contentKey(proof) + scheme
    const known = this.#proofs.get(name)
    const learn = (holds: boolean): void => this.#proofs.set(name, holds)
    if (known !== undefined) return this.#proofs.remember(name, () => known)
    const signature = this.signatures.decode(proof)?.point
    if (signature === undefined) return false
    return { key: key.point, signature, hash: this.#backend.hash(scheme, key.bytes), learn }
  }

  #decodeKeys(keys: readonly Uint8Array[]): Decoded<K>[] | undefined {
    const decoded = keys.map((key) => this.keys.decode(key))
    return decoded.length > 0 && decoded.every((key) => key !== undefined) ? decoded : undefined
  }

  #subject(scheme: string, message: Uint8Array): Subject<K, S, H> {
    const name =
      message.length <= maxVerbatimMessageBytes ? `\n${contentKey(message)}` : `\t${digestId(message)}`
    return this.#subjects.remember(scheme + name, () => ({
      hash: this.#backend.hash(scheme, message),
      signatures: new KnownSignatures(this.#backend.signatures),
    }))
  }

  #sumKeys(signers: readonly Decoded<K>[], among: readonly Uint8Array[] | undefined): K {
    const { keys } = this.#backend
    const roster = among && 2 * signers.length > among.length ? this.#roster(among) : undefined
    if (roster) {
      const absent: K[] = []
      let matched = 0
      for (const member of roster.members) {
        if (member === signers[matched]) matched++
        else absent.push(member.point)
      }
      if (matched === signers.length) return sumWithout(keys, roster.total, absent)
    }
    return keys.sum(signers.map(({ point }) => point))
  }

  #roster(among: readonly Uint8Array[]): Roster<K> | undefined {
    const known = this.#rosters.get(among)
    if (known) return known
    const members = this.#decodeKeys(among)
    if (members === undefined) return undefined
    const roster = { members, total: this.#backend.keys.sum(members.map(({ point }) => point)) }
    this.#rosters.set(among, roster)
    return roster
  }
}
