import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { quorate, scratch, startUpRow } from '../../command.js'
import type { Row } from '../../measure.js'

export async function* commandRows(): AsyncIterable<Row> {
  const folder = scratch()
  const admission = (name: string, rest: string): string =>
    quorate(['admission', name, 'genesis.bin', 'validators.bin', ...rest.split(' ')], folder)
  const approve = (index: number): string =>
    admission('approve', `request.bin validator-${index}.seed signing-${index}.bin approval-${index}.bin`)
  quorate(['init', '--engine', 'admission', '--nodes', '4', '.'], folder)
  quorate(['admission', 'keygen', 'candidate.seed'], folder)
  admission('request', 'candidate.seed 1 request.bin')
  for (const index of [0, 1, 2]) approve(index)
  admission('assemble', 'request.bin certificate.bin approval-0.bin approval-1.bin approval-2.bin')
  yield await startUpRow(
    'quorate admission verify',
    () => () => admission('verify', 'request.bin certificate.bin'),
  )
  yield await startUpRow('quorate admission approve', () => {
    rmSync(join(folder, 'approval-0.bin'))
    return () => approve(0)
  })
}
