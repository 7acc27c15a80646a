import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const bin = fileURLToPath(new URL('../bin/quorate.js', import.meta.url))

/** Runs the built command as a user would. */
export function quorate(args, { cwd = undefined, input = '', env = {} } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...process.env, ...env } })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  child.stdin.on('error', () => {}).end(input)
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (code) => resolve({ code, ...output, json: () => JSON.parse(output.stdout) }))
  })
}

/** An empty folder that lasts as long as the current test. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}
