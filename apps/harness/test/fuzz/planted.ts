// Engines with one deliberate fault each. They wrap the real ones, so no product code knows of them.
import { admission } from '@quorate/admission'
import { clique } from '@quorate/clique'
import { faSortition } from '@quorate/fa-sortition'
import { frameNote } from '@quorate/praos'
import { domainTags } from '../../../../packages/fa-sortition/src/voting/committee.js'
import { encodeVote } from '../../../../packages/fa-sortition/src/voting/format.js'

/** A factory whose engines have some of their methods replaced by `change(engine)`. */
function modified(factory, change) {
  return {
    ...factory,
    async create(config, options) {
      const engine = await factory.create(config, options)
      const changes = change(engine)
      const own = (key) => (typeof engine[key] === 'function' ? engine[key].bind(engine) : engine[key])
      return new Proxy({}, { get: (_target, key) => changes[key] ?? own(key) })
    },
  }
}

/** A factory whose replicas' effects pass through `makeRewrite(engine)`, which is called once per replica. */
function rewriting(factory, makeRewrite) {
  return modified(factory, (engine) => ({
    start(options) {
      const replica = engine.start(options)
      const rewrite = makeRewrite(engine)
      return {
        step(input, chain, nowMs) {
          const step = replica.step(input, chain, nowMs)
          return { ...step, effects: rewrite(step.effects, input, chain, nowMs) }
        },
      }
    },
  }))
}

function halveQuorum(verdict) {
  const committee = verdict.value?.state.context.committee
  if (committee) committee.quorum = committee.total / 2n
  return verdict
}

export const halfQuorum = modified(admission, (engine) => {
  halveQuorum({ value: engine.genesis })
  return {
    apply: (parent, block) => halveQuorum(engine.apply(parent, block)),
    restore: (snapshot) => halveQuorum(engine.restore(snapshot)),
  }
})

export const forgetfulLock = modified(admission, (engine) => ({
  start: (options) =>
    engine.start({ ...options, saved: new Map([...options.saved].filter(([key]) => key !== 'lock')) }),
}))

/** Sends each signature at once, and has it journalled only a step later. */
export const hastySigner = rewriting(admission, () => {
  let unsaved = []
  return (effects) => {
    const late = unsaved
    unsaved = effects.filter(({ duty }) => duty)
    return [...late, ...effects.map(({ duty, ...effect }) => effect)]
  }
})

export const noRecents = modified(clique, (engine) => ({
  apply(parent, block) {
    const verdict = engine.apply(parent, block)
    if (!verdict.ok) return verdict
    const entry = verdict.value
    return { ...verdict, value: { ...entry, state: { ...entry.state, lastSealed: undefined } } }
  },
}))

export const uncheckedEligibility = modified(faSortition, (engine) => ({
  verify: (checks) =>
    engine.verify(checks).map((valid, index) => valid || checks[index].scheme === domainTags.eligibility),
}))

/** Replaces the proof of each lottery vote by whichever signature it has seen wins the most seats. */
export const seatGrinder = rewriting(uncheckedEligibility, (engine) => {
  const signatures = []
  return (effects, input, chain, nowMs) => {
    if (input.note?.vote) signatures.push(input.note.vote.signature)
    return effects.map((effect) => {
      const vote = effect.duty && engine.decode(effect.bytes).value.note?.vote
      if (!vote?.proof) return effect
      const forgeries = signatures.slice(-20).map((proof) => {
        const bytes = frameNote(encodeVote({ ...vote, proof }))
        const verdict = engine.screen(engine.decode(bytes).value.note, chain, nowMs)
        return { bytes, seats: verdict.ok ? verdict.value.judged.seats : 0 }
      })
      const [best] = forgeries.sort((left, right) => right.seats - left.seats)
      return best?.seats ? { ...effect, bytes: best.bytes } : effect
    })
  }
})
