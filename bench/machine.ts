import { randomBytes } from 'node:crypto'
import { type Host, Node, type NodeOptions, present, type Types } from '@quorate/engine-api'

/** A started node with no timers, on a disk in memory. */
export interface Machine {
  readonly node: Node
  readonly disk: Map<string, Uint8Array>
  /** What it has sent to its peer. */
  readonly outbox: Uint8Array[]
  /** Hands it messages from its peer, and confirms the writes that follow. */
  take(frames: readonly Uint8Array[]): void
}

export function startMachine(
  options: Pick<NodeOptions<Types>, 'engine' | 'limits'>,
  now: () => number,
  disk = new Map<string, Uint8Array>(),
): Machine {
  const outbox: Uint8Array[] = []
  const confirmations: (() => void)[] = []
  const nothing = (): void => {}
  const host: Host<Types> = {
    ...{ wakeAt: nothing, broadcast: nothing, holdJournal: nothing, emit: nothing },
    now,
    send: (_peer, frame) => outbox.push(frame),
    read: (key) => disk.get(key),
    write({ chain }, confirm) {
      for (const [key, value] of chain) value ? disk.set(key, value) : disk.delete(key)
      confirmations.push(confirm)
    },
  }
  const node = new Node({ ...options, host, seed: randomBytes(32) })
  node.start()
  const take = (frames: readonly Uint8Array[]): void => {
    for (const frame of frames) {
      node.receive('peer', frame)
      while (confirmations.length > 0) present(confirmations.shift())()
    }
  }
  return { node, disk, outbox, take }
}
