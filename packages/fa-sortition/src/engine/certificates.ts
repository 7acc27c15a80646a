import type { Effect } from '@quorate/engine-api'
import { type Id, Recent } from '@quorate/engine-api/basics'
import { frameNote } from '@quorate/praos'
import type { CertificateNote } from './notes.js'

/** How many of the latest rounds a second certificate is compared with. */
const rememberedRounds = 128

/** The certificates that a node knows: CIP-140's Certs, as far back as its rules look. */
export class Certificates {
  readonly #byRound = new Recent<number, Map<Id, CertificateNote>>(rememberedRounds)
  #newest: { readonly note: CertificateNote; readonly inTime: boolean } | undefined

  /** The newest, cert', unless that is still the one that genesis stands for. */
  get newest(): { readonly note: CertificateNote; readonly inTime: boolean } | undefined {
    return this.#newest
  }

  /** Whether a round is certified, for `block` if that is given. */
  has(round: number, block?: Id): boolean {
    const known = this.#byRound.get(round)
    return block ? known?.has(block) === true : round === 0 || known !== undefined
  }

  /** Takes a valid certificate that arrives in `currentRound`. Gives the evidence if its round has another. */
  add(note: CertificateNote, currentRound: number): Effect[] {
    const { round, block } = note
    const known = this.#byRound.remember(round, () => new Map())
    if (known.has(block)) return []
    const [rival] = known.values()
    known.set(block, note)
    const newest = this.#newest?.note
    // Two in a round break the protocol's assumptions. The lower id is taken, so that nodes still agree.
    if (!newest || round > newest.round || (round === newest.round && block < newest.block)) {
      this.#newest = { note, inTime: currentRound <= round }
    }
    if (!rival) return []
    const detail = `round ${round} has certificates for both ${rival.block} and ${block}`
    return [
      {
        kind: 'report',
        code: 'certificate-equivocation',
        detail,
        evidence: [rival, note].map(({ bytes }) => frameNote(bytes)),
      },
    ]
  }
}
