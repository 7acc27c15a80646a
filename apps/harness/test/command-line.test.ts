import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { commands } from '../src/cli/catalogue.js'
import { printable } from '../src/cli/output.js'
import { bin, quorate } from './quorate.js'

test.each(commands.map(({ name }) => name))(
  '%s and its subcommands have help with an example',
  async (name) => {
    const help = async (...words) => (await quorate([...words, '--help'])).stdout
    const own = await help(name)
    const listed = own.split('Commands:')[1]?.split('\n\n')[0] ?? ''
    const subcommands = [...listed.matchAll(/^ {2}([a-z-]+)/gm)]
      .map(([, word]) => word)
      .filter((word) => word !== 'help')
    expect(own).toMatch(/Example:\n.*quorate /)
    for (const word of subcommands) {
      expect(await help(name, word)).toMatch(new RegExp(`--json.*Example:.*quorate ${name} ${word}`, 's'))
    }
  },
)

test.each([[[]], [['nonsense']], [['compare', '--nonsense']], [['clique']]])(
  'the call %j ends with 2',
  async (args) => {
    const { code, stdout, stderr } = await quorate(args)
    expect([code, stdout]).toEqual([2, ''])
    expect(stderr).toMatch(/Usage|error/)
  },
)

test.each([
  [['run', '--engine', 'clique', '--nodes', '2', '--duration', '1m'], 0],
  [['replay', 'clique-deadlock', '--verbose'], 1],
])('a closed pipe under %j is no error, and keeps the exit code', async (args, expected) => {
  const child = spawn(process.execPath, [bin, ...args])
  child.stdout.destroy()
  const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)])
  expect([code, stderr]).toEqual([expected, ''])
})

test('input cannot drive the terminal', () => {
  expect(printable('a\u001b[2J\r\u202eb\nc')).toBe('a\\u001b[2J\\u000d\\u202eb\nc')
})
