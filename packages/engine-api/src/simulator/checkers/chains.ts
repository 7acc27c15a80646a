import { digestId, type Id } from '../../basics/index.js'
import { orderedLog } from '../../chain/application.js'
import type { Types } from '../../chain/model.js'
import { ChainVerifier } from '../../chain/verify.js'
import { exportChain } from '../../node/store.js'
import type { Member } from '../world/member.js'
import { share } from '../world/sharing.js'
import type { Court } from './court.js'
import type { Finding, Inspection } from './findings.js'

/** The stored chain of every honest node, proofs and payloads included, passes the reference engine's rules. */
export function checkChains<T extends Types>({ world }: Court<T>): Inspection {
  const { reference, application = orderedLog } = world.blueprint

  return function* inspect(): Iterable<Finding> {
    const { engine } = share(reference)
    const digests = new Map<Uint8Array, Id>()
    const distinct = new Map<string, { member: Member<T>; messages: Uint8Array[] }>()
    for (const member of world.members.filter(({ honest }) => honest)) {
      const messages = [...exportChain((key) => member.read(key))]
      for (const bytes of messages) if (!digests.has(bytes)) digests.set(bytes, digestId(bytes))
      const fingerprint = messages.map((bytes) => digests.get(bytes)).join('')
      if (!distinct.has(fingerprint)) distinct.set(fingerprint, { member, messages })
    }
    const chains = [...distinct.values()].map((chain) => ({
      ...chain,
      verifier: new ChainVerifier(engine, { application }),
    }))
    // In step, so that the nodes' different certificates for one election fall into one batch.
    for (let index = 0; chains.some(({ messages }) => index < messages.length); index++) {
      for (const { messages, verifier } of chains) {
        const bytes = messages[index]
        if (bytes) verifier.push(bytes)
      }
    }
    for (const { member, verifier } of chains) {
      const { error, head } = verifier.finish()
      if (!error) continue
      const detail = `its chain is refused after block ${head.header.height}, as ${error.code}: ${error.detail}`
      yield { code: 'invalid-chain', node: member.name, detail }
    }
  }
}
