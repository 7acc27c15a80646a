// Runs each suite in a process of its own, so that none inherits another's heap or compiled code.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { formatTable } from '../apps/harness/src/cli/output.js'
import type { Row, Suite } from './measure.js'

const suites = readdirSync(new URL('suites', import.meta.url)).map((name) => name.replace(/\.ts$/, ''))
const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' }, child: { type: 'string' } },
  allowPositionals: true,
})

async function measure(suite: string): Promise<Row[]> {
  const rows: Row[] = []
  const child = fork(fileURLToPath(import.meta.url), ['--child', suite], {
    execArgv: [...process.execArgv, '--expose-gc'],
    stdio: ['ignore', 2, 2, 'ipc'],
  })
  child.on('message', (row: Row) => {
    rows.push(row)
    console.error(`${row.name}: ${figure(row.ratio)}x`)
  })
  const [code] = await once(child, 'close')
  if (code !== 0) process.exitCode = 1
  return rows
}

function figure(value: number): string {
  return value >= 1000 ? value.toFixed(0) : value.toPrecision(3)
}

function cells({ name, ours, baseline, unit, against, ratio, bound, target, met }: Row): string[] {
  const goal = target === undefined ? '' : `${bound} ${target} ${met ? 'met' : 'MISSED'}`
  return [
    name,
    `${figure(ours)} ${unit}`,
    `${figure(baseline)} ${unit}`,
    against,
    `${figure(ratio)}x ${bound === '>=' ? 'speed' : 'cost'}`,
    goal,
  ]
}

if (values.child) {
  const { rows }: { rows: Suite } = await import(`./suites/${values.child}`)
  for await (const row of rows()) process.send?.(row)
  process.disconnect()
} else {
  const unknown = positionals.find((name) => !suites.includes(name))
  if (unknown) {
    console.error(`error: there is no suite ${unknown}; choose from ${suites.join(', ')}`)
    process.exit(2)
  }
  const rows: Row[] = []
  for (const suite of positionals.length > 0 ? positionals : suites) rows.push(...(await measure(suite)))
  const titles = ['Path', 'Ours', 'Baseline', 'Against', 'Ratio', 'Target']
  console.log(
    values.json ? JSON.stringify({ rows }, null, 2) : formatTable([titles, ...rows.map(cells)]).join('\n'),
  )
}
