import { expect } from 'vitest'
import { quorate } from '../quorate.js'

const anchored = ['request', 'request-removal', 'inspect', 'approve', 'assemble', 'verify', 'submit']

/** Runs `quorate admission ...` in a network's folder, and supplies its two genesis files. */
export function operatorIn(cwd) {
  const run = (line, options = {}) => {
    const [name, ...words] = line.split(' ')
    const anchors = anchored.includes(name) ? ['genesis.bin', 'validators.bin'] : []
    return quorate(['admission', name, ...anchors, ...words], { cwd, ...options })
  }
  /** The command's JSON, once it has exited with `code`. */
  const json = async (line, code = 0, options = {}) => {
    const result = await run(`${line} --json`, options)
    expect(result.code, `${line}\n${result.stdout}${result.stderr}`).toBe(code)
    return result.json()
  }
  /** What the command said of input that it could not use. */
  const error = async (line, options = {}) => {
    const result = await run(line, options)
    expect(result, line).toMatchObject({ code: 2, stdout: '' })
    return result.stderr
  }
  return { run, json, error }
}
