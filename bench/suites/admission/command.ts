import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { costRatio, interleave, type Row, type Trial } from '../../measure.js'

const bin = fileURLToPath(new URL('../../../apps/harness/bin/quorate.js', import.meta.url))

export async function* commandRows(): AsyncIterable<Row> {
  const cwd = mkdtempSync(join(tmpdir(), 'quorate-'))
  const node = (...words: string[]): unknown => execFileSync(process.execPath, words, { cwd })
  const admission = (name: string, rest: string): unknown =>
    node(bin, 'admission', name, 'genesis.bin', 'validators.bin', ...rest.split(' '))
  const approve = (index: number): unknown =>
    admission('approve', `request.bin validator-${index}.seed signing-${index}.bin approval-${index}.bin`)
  try {
    node(bin, 'init', '--engine', 'admission', '--nodes', '4', '.')
    node(bin, 'admission', 'keygen', 'candidate.seed')
    admission('request', 'candidate.seed 1 request.bin')
    for (const index of [0, 1, 2]) approve(index)
    admission('assemble', 'request.bin certificate.bin approval-0.bin approval-1.bin approval-2.bin')
    const approving: Trial = () => {
      rmSync(join(cwd, 'approval-0.bin'))
      return () => approve(0)
    }
    const ms = await interleave({
      verify: () => () => admission('verify', 'request.bin certificate.bin'),
      approve: approving,
      bare: () => () => node('-e', '0'),
    })
    for (const name of ['verify', 'approve'] as const) {
      yield costRatio(
        { name: `quorate admission ${name}`, ours: ms[name], baseline: ms.bare, against: 'node -e 0' },
        6,
      )
    }
  } finally {
    rmSync(cwd, { recursive: true })
  }
}
