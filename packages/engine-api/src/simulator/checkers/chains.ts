import type { Id } from '../../basics/index.js'
import { orderedLog } from '../../chain/application.js'
import type { Types } from '../../chain/model.js'
import { ChainVerifier } from '../../chain/verify.js'
import { exportChain, fixesPayloads } from '../../node/store.js'
import type { Member } from '../world/member.js'
import { share } from '../world/sharing.js'
import type { Court } from './court.js'
import type { Finding, Inspection } from './findings.js'

/** How much of the chains is read before their open signatures are verified and they leave memory. */
const batchBytes = 2 ** 20

/** The first of each group of members whose disks agree on the records that count. */
function distinctDisks<T extends Types>(members: Member<T>[], counts: (key: string) => boolean): Member<T>[] {
  const firsts = new Map<Id, Member<T>>()
  for (const member of members) {
    const fingerprint = member.disk.fingerprint(counts)
    if (!firsts.has(fingerprint)) firsts.set(fingerprint, member)
  }
  return [...firsts.values()]
}

/** The stored chain of every honest node, proofs and payloads included, passes the reference engine's rules. */
export function checkChains<T extends Types>({ world }: Court<T>): Inspection {
  const { reference, application = orderedLog } = world.blueprint

  return function* inspect(): Iterable<Finding | 'pause'> {
    const { engine, age } = share(reference)
    const honest = world.members.filter((member) => member.honest)
    const distinct = distinctDisks(honest, () => true)
    // Chains that differ only in certificates have the same payloads, and one replay of those is enough.
    const replayed = new Set(distinctDisks(distinct, fixesPayloads))
    const chains = distinct.map((member) => ({
      member,
      messages: exportChain((key) => member.read(key))[Symbol.iterator](),
      verifier: new ChainVerifier(engine, replayed.has(member) ? { application } : {}),
    }))
    // In step, so that the nodes' different certificates for one election fall into one batch.
    for (let open = chains, bytes = 0; open.length > 0; ) {
      open = open.filter(({ messages, verifier }) => {
        const next = messages.next()
        if (!next.done) bytes += next.value.length
        return !next.done && verifier.push(next.value)
      })
      if (bytes < batchBytes) continue
      for (const { verifier } of chains) verifier.finish()
      age()
      bytes = 0
      yield 'pause'
    }
    for (const { member, verifier } of chains) {
      const { error, head } = verifier.finish()
      if (!error) continue
      const detail = `its chain is refused after block ${head.header.height}, as ${error.code}: ${error.detail}`
      yield { code: 'invalid-chain', node: member.name, detail }
    }
  }
}
