import { fromId, unwrap } from '@quorate/engine-api/basics'
import { encodeBlob } from '@quorate/praos'
import { encodeBitfield } from '@quorate/praos/bls'
import { modelChain } from '../../../praos/test/model-chain.js'
import { leios } from '../../src/engine/index.js'
import { encodeExtension, encodeVoteNote } from '../../src/engine/messages.js'
import { signVote } from '../../src/vote.js'

export const endorserBlock = encodeBlob({ transactions: [new Uint8Array(96)] })

/** A hand-made chain whose pools hold 40, 30, 20 and 10 unless told otherwise, so pool i has seat i. */
export async function leiosChain(settings = {}) {
  const model = await modelChain(leios, settings)
  const { engine, members } = model
  const voteFor = (entry, seat) =>
    signVote(members[seat].signerIn(entry.state.epoch), fromId(entry.header.id), seat, settings.profile)
  return {
    ...model,
    voteFor,
    announce: (parent, slot, body = {}) =>
      model.extend(parent, slot, { extension: encodeExtension({ announcement: endorserBlock }), ...body }),
    /** The body of a block that certifies `entry` with the votes of these seats. */
    certifying(entry, seats) {
      const signature = engine.network.bls.aggregate(seats.map((seat) => voteFor(entry, seat).signature))
      return { extension: encodeExtension({ certificate: { signers: encodeBitfield(seats, 8), signature } }) }
    },
    screen: (vote, tip, nowMs) =>
      engine.screen(unwrap(engine.decode(encodeVoteNote(vote))).note, model.viewFrom(tip), nowMs),
  }
}
