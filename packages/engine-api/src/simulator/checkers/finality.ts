import type { Types } from '../../chain/model.js'
import { ancestorAt, areOnOneChain, type BlockRecord } from '../records/blocks.js'
import type { Member } from '../world/member.js'
import type { Court } from './court.js'

function name({ id, height }: BlockRecord): string {
  return `block ${height} (${id.slice(0, 12)})`
}

/** All final blocks lie on one chain, and no node goes back on a block that it has anchored. */
export function checkFinality<T extends Types>({ world, blocks, assumptions, flag }: Court<T>): undefined {
  let highestFinal = blocks.genesis
  let highestAnchor = blocks.genesis
  const anchors = new Map<Member<T>, BlockRecord>()

  function conflict(member: Member<T>, detail: string): void {
    const excuse = assumptions.excuseForFork()
    assumptions.brokenBy ??= 'two conflicting blocks are final'
    flag({ code: 'conflicting-finality', node: member.name, detail, excuse })
  }

  function checkAnchor(member: Member<T>): void {
    const anchor = anchors.get(member)
    if (!anchor || !member.honest || ancestorAt(blocks.headOf(member), anchor.height) === anchor) return
    flag({ code: 'anchor-lost', node: member.name, detail: `its chain no longer holds ${name(anchor)}` })
  }

  world.on('block', (member, { entry }) => {
    if (!member.honest || !entry.final) return
    const block = blocks.get(entry.header.id)
    if (!areOnOneChain(block, highestFinal)) {
      conflict(member, `${name(block)} and ${name(highestFinal)} are both final, on different chains`)
    } else if (block.height > highestFinal.height) highestFinal = block
  })
  world.on('halted', (member, { detail }) => {
    if (member.honest) conflict(member, detail)
  })
  world.on('anchored', (member, { entry }) => {
    const block = blocks.get(entry.header.id)
    anchors.set(member, block)
    if (!member.honest || world.blueprint.traits.finality) return
    if (!areOnOneChain(block, highestAnchor)) {
      const excuse = 'the nodes were apart for longer than their rollback limit'
      const detail = `${name(block)} and ${name(highestAnchor)} are both anchored, on different chains`
      assumptions.brokenBy ??= excuse
      flag({ code: 'deep-fork', node: member.name, detail, excuse })
    } else if (block.height > highestAnchor.height) highestAnchor = block
  })
  world.on('started', checkAnchor)
  world.on('head', (member, { reverted }) => {
    if (reverted.length > 0) checkAnchor(member)
  })
}
