import { createInterface } from 'node:readline'
import { Writable } from 'node:stream'
import { QuorateError } from '@quorate/engine-api/basics'

const maxInputBytes = 65_536

let pipedLines: Promise<string[]> | undefined

async function readPipedLines(): Promise<string[]> {
  const chunks: Buffer[] = []
  let total = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    total += chunk.length
    if (total > maxInputBytes) {
      throw new QuorateError('password-too-long', `standard input holds more than ${maxInputBytes} bytes`)
    }
    chunks.push(chunk)
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks))
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)
}

async function nextPipedLine(): Promise<string | undefined> {
  pipedLines ??= readPipedLines()
  return (await pipedLines).shift()
}

function ask(prompt: string): Promise<string | undefined> {
  const hidden = new Writable({ write: (_chunk, _encoding, done) => done() })
  const terminal = createInterface({ input: process.stdin, output: hidden, terminal: true, historySize: 0 })
  process.stderr.write(`${prompt}: `)
  return new Promise<string | undefined>((resolve) => {
    terminal.once('line', resolve).once('close', () => resolve(undefined))
  }).finally(() => {
    terminal.close()
    process.stderr.write('\n')
  })
}

/**
 * A password as UTF-8: typed unseen on a terminal, or else the next line of standard input, which must
 * be closed. With `confirm`, a terminal asks twice.
 */
export async function readPassword(prompt: string, { confirm = false } = {}): Promise<Uint8Array> {
  const password = process.stdin.isTTY ? await ask(prompt) : await nextPipedLine()
  if (password === undefined) {
    throw new QuorateError('no-password', `${prompt}: none was given; type it or pipe it to standard input`)
  }
  if (confirm && process.stdin.isTTY && password !== (await ask('Type it again'))) {
    throw new QuorateError('password-mismatch', 'the two passwords differ')
  }
  return new TextEncoder().encode(password)
}
