import { createCodec, Node } from '@quorate/engine-api'

/** Starts a sample's validator with no peers, on a clock that moves only in `runTo`. Writes stay in memory. */
export function startLoneNode(
  { network, setup, journal, expected },
  { store = undefined, records = journal.records, nowMs = expected.nowMs } = {},
) {
  const { engine } = network
  const codec = createCodec(engine)
  const written = { chain: new Map(), journal: new Map() }
  const confirms = []
  const events = []
  const gossiped = []
  let clockMs = nowMs
  let wakeMs = Number.POSITIVE_INFINITY
  const host = {
    now: () => clockMs,
    wakeAt(timeMs) {
      wakeMs = timeMs
    },
    broadcast(frame) {
      const { kind, item } = codec.open(frame).value
      if (kind === 'engine') gossiped.push(item.bytes)
    },
    send() {},
    read: (key) => (written.chain.has(key) ? (written.chain.get(key) ?? undefined) : store?.read(key)),
    write(write, confirm) {
      for (const part of ['chain', 'journal']) {
        for (const [key, value] of write[part]) written[part].set(key, value)
      }
      confirms.push(confirm)
    },
    holdJournal: (_held, confirm) => confirms.push(confirm),
    emit: (event) => events.push(event),
  }
  const { keys } = setup.validator
  const node = new Node({ engine, host, keys, journal: records, seed: new Uint8Array(32) })
  const runTo = (endMs) => {
    while (confirms.length > 0 || wakeMs <= endMs) {
      if (confirms.length > 0) {
        confirms.shift()()
        continue
      }
      clockMs = Math.max(clockMs + 1, wakeMs)
      wakeMs = Number.POSITIVE_INFINITY
      node.tick()
    }
  }
  node.start()
  runTo(nowMs)
  return { node, runTo, events, gossiped, journalled: written.journal }
}
