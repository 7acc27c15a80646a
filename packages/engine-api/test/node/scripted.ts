// An engine whose messages state their own verdicts, and a host that a test steps by hand.
import { accept, digestId, early, encodeTransaction, invalid, Node, toId } from '@quorate/engine-api'

const encode = (value) => new TextEncoder().encode(JSON.stringify(value))
const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes))
const checksOf = ({ forged }) => [
  { scheme: 'flag', keys: [], message: encode(''), signature: Uint8Array.of(forged ? 0 : 1) },
]
const payloadOf = (transactions = []) => ({
  transactions: transactions.map((bytes) => Uint8Array.from(bytes)),
})

export const genesis = { id: toId(new Uint8Array(32)), height: 0, timeMs: 0 }

function message(fields) {
  const bytes = encode(fields)
  return { ...fields, id: digestId(bytes), bytes, frame: Uint8Array.of(0, ...bytes) }
}

export const block = (parent, fields = {}) =>
  message({
    kind: 'block',
    parent: parent.id,
    height: parent.height + 1,
    timeMs: parent.timeMs,
    weight: 1,
    ...fields,
  })
export const note = (fields = {}) => message({ kind: 'note', ...fields })
export const blob = (transactions) => message({ kind: 'blob', transactions })
export const transaction = (text, expiresAtMs = 600_000) => [...encodeTransaction(encode(text), expiresAtMs)]

export function branch(parent, length, fields = {}) {
  const blocks = [block(parent, fields)]
  while (blocks.length < length) blocks.push(block(blocks.at(-1), fields))
  return blocks
}

function entryOf(fields) {
  const { id, parent = id, height, timeMs, weight = 1, final = false } = fields
  const header = { id, parent, height: BigInt(height), timeMs }
  return {
    header,
    block: fields,
    state: null,
    author: '0x',
    weight: BigInt(weight),
    final,
    payload: fields.blob ?? fields.payload ?? payloadOf(fields.transactions),
  }
}

export function scriptedEngine(inputs = [], batches = []) {
  return {
    genesis: entryOf(genesis),
    blockMs: 1000,
    decode(bytes) {
      if (bytes[0] !== 0x7b) return invalid('not-json', '')
      const fields = { ...parse(bytes), id: digestId(bytes) }
      if (fields.kind === 'note') return accept({ kind: 'note', note: { ...fields, bytes } })
      if (fields.kind === 'blob')
        return accept({ kind: 'blob', id: fields.id, payload: payloadOf(fields.transactions) })
      return accept({
        kind: 'block',
        header: entryOf(fields).header,
        block: { ...fields, payload: payloadOf(fields.transactions) },
      })
    },
    apply: (_parent, fields) =>
      fields.bad ? invalid('bad', '') : accept(entryOf(fields), checksOf(fields), fields.turn),
    screen(fields, chain, nowMs) {
      if (fields.block && !chain.get(fields.block)) return early('unknown-block', '', fields.block)
      return nowMs < fields.notBeforeMs
        ? early('too-soon', '')
        : { ...accept(fields, checksOf(fields), fields.turn), topic: fields.topic }
    },
    verify(checks) {
      batches.push(checks.length)
      return checks.map(({ signature }) => signature[0] === 1)
    },
    breakTie: (candidate) => candidate.block.winsTies === true,
    snapshot: (entry) => encode({ ...entry.block, payload: undefined }),
    restore: (bytes) => accept(entryOf(parse(bytes))),
    parseCommand: (_method, effects) => effects,
    start(options) {
      inputs.push({ kind: 'start', ...options })
      return {
        step(input) {
          inputs.push(input)
          const { boost, block: id, bytes } = input.note ?? {}
          if (boost)
            return {
              effects: [{ kind: 'boost', key: 'round', block: id, weight: BigInt(boost), proof: bytes }],
            }
          return { effects: input.command ?? [] }
        },
      }
    },
  }
}

/** A started node whose writes are confirmed only by `confirm` or `pass`. */
export function rig({ disk = { chain: new Map(), journal: new Map() }, nowMs = 1000, ...options } = {}) {
  const self = {
    disk,
    nowMs,
    events: [],
    inputs: [],
    batches: [],
    sent: [],
    broadcasts: [],
    holds: [],
    wakeAtMs: 0,
    open: undefined,
  }
  const host = {
    now: () => self.nowMs,
    wakeAt: (timeMs) => Object.assign(self, { wakeAtMs: timeMs }),
    broadcast: (frame) => self.broadcasts.push(frame),
    send: (peer, frame) => self.sent.push({ peer, frame }),
    read: (key) => disk.chain.get(key),
    write: (write, confirm) => Object.assign(self, { open: { write, confirm } }),
    holdJournal: (held, confirm) => self.holds.push({ held, confirm }),
    emit: (event) => self.events.push(event),
  }
  const node = new Node({
    engine: scriptedEngine(self.inputs, self.batches),
    host,
    seed: new Uint8Array(),
    journal: disk.journal,
    ...options,
  })
  Object.assign(self, {
    node,
    confirm() {
      while (self.open) {
        const { write, confirm } = self.open
        self.open = undefined
        for (const part of ['chain', 'journal']) {
          for (const [key, value] of write[part]) value ? disk[part].set(key, value) : disk[part].delete(key)
        }
        confirm()
      }
    },
    pass(ms) {
      const untilMs = self.nowMs + ms
      for (self.confirm(); self.wakeAtMs <= untilMs; self.confirm()) {
        self.nowMs = Math.max(self.nowMs, self.wakeAtMs)
        node.tick()
      }
      self.nowMs = untilMs
    },
    /** Delivers messages by gossip, and gives the list in which their relay verdicts gather. */
    gossip(...messages) {
      const verdicts = []
      for (const { frame } of messages) node.receive('peer', frame, (verdict) => verdicts.push(verdict))
      return verdicts
    },
    act: (...effects) => node.command('effects', effects),
    head: () => node.chain.head.header.id,
    eventsOf: (kind) => self.events.filter((event) => event.kind === kind),
    inputsOf: (kind) => self.inputs.filter((input) => input.kind === kind),
    codes: () => self.events.flatMap((event) => event.code ?? event.refusal?.code ?? []),
  })
  node.start()
  self.confirm()
  return self
}

/** Connects two rigs and carries their direct messages until they fall silent. */
export function talk(one, other) {
  one.node.connect('other')
  other.node.connect('one')
  while (one.sent.length + other.sent.length > 0) {
    for (const { peer, frame } of one.sent.splice(0)) if (peer === 'other') other.node.receive('one', frame)
    for (const { peer, frame } of other.sent.splice(0)) if (peer === 'one') one.node.receive('other', frame)
  }
}
