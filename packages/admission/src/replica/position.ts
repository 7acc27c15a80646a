import type { Duty } from '@quorate/engine-api'
import type { Proposal } from '../consensus/proposal.js'
import type { Vote } from '../consensus/vote.js'

/** The signed messages of Tendermint. */
export type RoundMessage = Proposal | Vote

/** The steps of a round, in their order. */
const steps = { propose: 0, prevote: 1, precommit: 2 } as const
export type StepName = keyof typeof steps

export function stepOf(message: RoundMessage): StepName {
  return 'phase' in message ? message.phase : 'propose'
}

/** Orders the steps of all the rounds of one height. */
export function positionAt(round: number, step: StepName): number {
  return round * 3 + steps[step]
}

export function positionOf(message: RoundMessage): number {
  return positionAt(message.round, stepOf(message))
}

export function roundAt(position: number): number {
  return Math.floor(position / 3)
}

/** One lane for all three steps, so that the journal's newest record is the signer's watermark. */
export function dutyAt(height: bigint, round: number, step: StepName): Duty {
  return { lane: 'consensus', position: [height, BigInt(round), BigInt(steps[step])] }
}
