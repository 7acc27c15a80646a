import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { maxMessageBytes } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { createLog, logEvent } from '../src/node/log.js'
import { scratch } from './quorate.js'

test('a halt is logged with both blocks, however long they are', () => {
  const path = join(scratch(), 'node.log')
  const descriptor = openSync(path, 'w')
  const block = new Uint8Array(maxMessageBytes)
  logEvent(createLog('error', descriptor), { kind: 'halted', detail: 'a conflict', evidence: [block, block] })
  closeSync(descriptor)
  const { msg, evidence } = JSON.parse(readFileSync(path, 'utf8'))
  expect([msg, ...evidence.map((hex) => (hex.length - 2) / 2)]).toEqual([
    'halted',
    block.length,
    block.length,
  ])
})
