import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { agreeAt, createCluster, until } from '../network/cluster.js'
import { quorate } from '../quorate.js'
import { operatorIn } from './operator.js'

test('four processes pass two handoffs, admit a fifth, and finalize with its votes', {
  timeout: 900_000,
}, async () => {
  const net = await createCluster('admission', { nodes: 4, blockMs: 300, init: ['--candidates', '1'] })
  const { json, error } = operatorIn(net.folder)
  const nodes = await net.startAll()
  const [approvers, other] = [[0, 1, 2], nodes[3]]
  const roster = async () => (await other.call('admission_status')).roster
  const journalOf = (n) => readFileSync(join(net.folder, `signing-${n}.bin`))

  /** Starting a command can take longer than a block, so the height is first set by a direct call. */
  async function hold() {
    const height = (await nodes[0].status()).height + 8
    await Promise.all(approvers.map((n) => nodes[n].command('admission_hold', { height })))
    const held = await Promise.all(
      approvers.map((n) => json(`hold ${height} ${nodes[n].rpc} --token rpc-${n}.token --for 10m --wait`)),
    )
    expect(held).toMatchObject(approvers.map(() => ({ height, journalReleased: true })))
    return height
  }

  async function certify(name) {
    const before = approvers.map(journalOf)
    await Promise.all(
      approvers.map((n) => json(`approve ${name} validator-${n}.seed signing-${n}.bin ${name}.${n}`)),
    )
    expect(approvers.map(journalOf)).toEqual(before)
    await json(`assemble ${name} ${name}.certificate ${name}.2 ${name}.0 ${name}.1`)
  }

  const submit = (name, code) => json(`submit ${name} ${name}.certificate ${other.rpc} --wait`, code)

  // First handoff: a candidate that never starts a node. It stays on standby and halts nothing.
  await agreeAt(nodes, 2)
  const { validator: absent } = await json('keygen absent.seed')
  const first = await hold()
  await json(`request absent.seed ${first} absent ${nodes[0].rpc}`)
  expect(await error('approve absent validator-3.seed signing-3.bin absent.3')).toMatch(
    /quorate admission hold/,
  )
  await nodes[0].stop('SIGKILL')
  nodes[0] = await net.start(0)
  await until(
    'the hold has survived the restart',
    async () => (await nodes[0].call('admission_replica')).journalReleased,
  )
  await certify('absent')
  expect(await submit('absent')).toMatchObject({ included: true })
  expect((await roster()).at(-1)).toMatchObject({ id: absent, seated: false, admittedAt: first })

  // Second handoff: its removal. An admission that was certified for the same height, but kept back, misses it.
  const second = await hold()
  await json(`request-removal ${absent} ${second} removal ${nodes[1].rpc}`)
  await json(`request validator-4.seed ${second} late ${nodes[1].rpc}`)
  for (const name of ['removal', 'late']) await certify(name)
  expect(await submit('removal')).toMatchObject({ included: true })
  expect(await submit('late', 1)).toMatchObject({
    code: 'height-missed',
    detail: expect.stringContaining('new request'),
  })
  expect(await roster()).toHaveLength(4)

  // The fifth validator. A held node and an exported chain give it the same request.
  const third = await hold()
  const { subject: newcomer } = await json(`request validator-4.seed ${third} fifth ${nodes[2].rpc}`)
  expect(
    await quorate(['export', '.', 'chain.bin', '--rpc', nodes[2].rpc], { cwd: net.folder }),
  ).toMatchObject({ code: 0 })
  await json(`request validator-4.seed ${third} again chain.bin`)
  expect(readFileSync(join(net.folder, 'again'))).toEqual(readFileSync(join(net.folder, 'fifth')))
  expect(await error(`request validator-4.seed ${third + 1} early ${nodes[2].rpc}`)).toMatch(
    /once the chain is held/,
  )
  await certify('fifth')
  expect(await submit('fifth')).toMatchObject({ included: true })
  const fifth = await net.start(4)
  await until('the newcomer is seated', async () => (await roster()).at(-1).seated)
  expect((await json(`status ${fifth.rpc}`)).replica.validator).toBe(newcomer)

  // Four of five are a quorum, so with a founder gone every block needs the newcomer.
  await nodes[0].stop()
  const { height } = await other.status()
  const block = await agreeAt([nodes[1], nodes[2], other, fifth], height + 4)
  expect(block.fields.voters).toContain(newcomer)

  // An operator can call a hold off, and the history still verifies with every node stopped.
  expect(await error(`resume ${other.rpc} --token rpc-1.token`)).toMatch(/rpc-1.token is not the token/)
  await json(`hold ${height + 1000} ${other.rpc} --token rpc-3.token`)
  expect(await json(`resume ${other.rpc} --token rpc-3.token`)).toMatchObject({ hold: null })
  await Promise.all([...nodes, fifth].map((node) => node.stop()))
  expect(await json('verify fifth fifth.certificate')).toMatchObject({ valid: true })
  expect(await json('approve fifth validator-1.seed signing-1.bin stale', 1)).toMatchObject({
    code: 'stale-height',
  })
})
