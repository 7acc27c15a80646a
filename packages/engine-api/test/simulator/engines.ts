import { roundRobin } from '../../../../examples/toy-engine/index.js'

export { roundRobin }

/** The toy engine with some of its methods replaced by `change(engine)`. */
export function modified(change, traits = {}) {
  return {
    ...roundRobin,
    traits: { ...roundRobin.traits, ...traits },
    async create(config) {
      const engine = await roundRobin.create(config)
      return { ...engine, verify: (checks) => checks.map(() => true), ...change(engine) }
    },
  }
}

/** Takes every signature on trust, which makes it quick. Node `slot % nodes` leads each slot of 5 s. */
export const trusting = modified(() => ({}))

export const heightsOf = (net, nodes) => nodes.map((node) => Number(net.node(node).chain.head.header.height))
export const codesOf = (violations) => [...new Set(violations.map(({ code }) => code))]
