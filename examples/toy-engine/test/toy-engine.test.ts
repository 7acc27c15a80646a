import { readFileSync } from 'node:fs'
import { accept, digestId } from '@quorate/engine-api'
import { checkConformance } from '@quorate/engine-api/conformance'
import { expect, test } from 'vitest'
import { roundRobin } from '../index.js'

const flawed = (changes) => ({
  ...roundRobin,
  async create(config) {
    const engine = await roundRobin.create(config)
    return { ...engine, ...changes(engine) }
  },
})

test('the toy engine conforms', async () => {
  const report = await checkConformance(roundRobin)
  expect(Math.min(...Object.values(report))).toBeGreaterThan(10)
})

test('the toy engine is under 150 lines, and the manual quotes it faithfully', () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8')
  const squeeze = (text) => text.replace(/\s+/g, ' ').trim()
  const source = read('../index.js')
  const excerpts = [...read('../../../docs/writing-an-engine.md').matchAll(/```js\n(.*?)```/gs)].slice(0, -1)
  expect(source.split('\n').length).toBeLessThan(150)
  expect(excerpts).toHaveLength(5)
  for (const [, excerpt] of excerpts) expect(squeeze(source)).toContain(squeeze(excerpt))
})

const flaws = {
  'order-dependent': (engine) => {
    let decoded = 0
    return {
      decode(bytes) {
        const wire = engine.decode(bytes)
        return wire.ok ? accept({ ...wire.value, block: { ...wire.value.block, arrival: decoded++ } }) : wire
      },
      snapshot: (entry) =>
        Uint8Array.of(...engine.snapshot(entry).subarray(0, 112), entry.block?.arrival ?? 0),
    }
  },
  'state-mutated': (engine) => ({
    apply: (parent, block) => engine.apply(Object.assign(parent, { state: 1 }), block),
    snapshot: (entry) => Uint8Array.of(entry.state ?? 0),
  }),
  'snapshot-mismatch': (engine) => ({ restore: () => accept(engine.genesis) }),
  'threw-on-bad-bytes': (engine) => ({
    decode: (bytes) =>
      new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint8(100) >= 0 && engine.decode(bytes),
  }),
  'unbound-message': (engine) => {
    const ids = new Map()
    return {
      decode(bytes) {
        const wire = engine.decode(bytes)
        if (!wire.ok) return wire
        const key = digestId(bytes.subarray(0, 112))
        if (!ids.has(key)) ids.set(key, wire.value.block)
        const first = ids.get(key)
        return accept({
          kind: 'block',
          header: first.header,
          block: { ...first, payload: wire.value.block.payload },
        })
      },
    }
  },
  'forgery-accepted': () => ({ verify: (checks) => checks.map(() => true) }),
  'batch-mismatch': (engine) => ({
    verify: (checks) => Array(checks.length).fill(!engine.verify(checks).includes(false)),
  }),
  'double-signature': (engine) => ({
    start(options) {
      const { step } = engine.start(options)
      return {
        step(...inputs) {
          const result = step(...inputs)
          return { ...result, effects: result.effects.map((effect) => ({ ...effect, duty: undefined })) }
        },
      }
    },
  }),
}

test.each(Object.keys(flaws))('the suite catches an engine with the flaw %s', async (code) => {
  await expect(checkConformance(flawed(flaws[code]))).rejects.toMatchObject({ code })
})
