import { join } from 'node:path'
import { ClassicLevel } from 'classic-level'
import { expect, test } from 'vitest'
import { openStore } from '../src/node/store.js'
import { scratch } from './quorate.js'

const identity = { engine: 'test', genesis: '0x01', settings: '0x02', application: '0x03' }

test.each([
  ['!store', '{"version":1,"eng', 'store-corrupt'],
  ['!store', 'null', 'store-corrupt'],
  ['!store', JSON.stringify({ ...identity, version: 2 }), 'store-version'],
  ['!store', JSON.stringify({ ...identity, version: 1, genesis: '0x04' }), 'store-other-network'],
  ['other', 'record', 'store-version'],
])('a database in which %s is %s is refused as %s', async (key, value, code) => {
  const path = join(scratch(), 'chain')
  const level = new ClassicLevel(path)
  await level.put(key, value)
  await level.close()
  await expect(openStore(path, identity)).rejects.toThrow(expect.objectContaining({ code }))
})
