import { digestId, type Id, Recent } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import type { Port } from '../world/network.js'
import type { Court } from './court.js'

const rememberedTurnsPerNode = 1024
const maxRememberedTurns = 32_768

/** No honest node is the first to send two different messages of one turn. */
export function checkSignatures<T extends Types>({ world, flag }: Court<T>): undefined {
  const firsts = new Recent<string, { readonly origin: Port; readonly id: Id }>(
    Math.min(rememberedTurnsPerNode * world.blueprint.nodes.length, maxRememberedTurns),
  )
  // Nodes that share their work name the same bytes, so most events stop at this lookup.
  const judged = new WeakSet<Uint8Array>()

  function judge(bytes: Uint8Array, turn: string | undefined, blockId?: Id): void {
    if (turn === undefined || judged.has(bytes)) return
    const origin = world.wiretap.originOf(bytes)
    if (!origin) return
    judged.add(bytes)
    const id = blockId ?? digestId(bytes)
    const first = firsts.remember(turn, () => ({ origin, id }))
    const signer = world.find(origin.peer)
    if (first.id === id || first.origin !== origin || !signer?.honest) return
    flag({
      code: 'double-signature',
      node: signer.name,
      detail: `it sent two different messages for ${turn}`,
    })
  }

  world.on('note', (_member, { bytes, turn }) => judge(bytes, turn))
  world.on('block', (_member, { bytes, turn, entry }) => judge(bytes, turn, entry.header.id))
}

/** No node throws, and no honest node finds a message of another invalid, which would cost the two their link. */
export function checkManners<T extends Types>({ world, flag }: Court<T>): undefined {
  world.on('threw', ({ name }, { error }) => {
    const { message, stack } = error instanceof Error ? error : new Error(String(error))
    flag({ code: 'exception', node: name, detail: message, stack })
  })
  world.on('refused', (member, { refusal, from }) => {
    const sender = from === undefined ? member : world.find(from)
    if (!member.honest || !sender?.honest) return
    const detail = `node ${member.name} refused its message as ${refusal.code}: ${refusal.detail}`
    flag({ code: 'honest-message-refused', node: sender.name, detail })
  })
}
