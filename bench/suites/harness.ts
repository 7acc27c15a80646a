import { randomInt } from 'node:crypto'
import { quorate, scratch } from '../command.js'
import { type Row, widthRow } from '../measure.js'

export async function* rows(): AsyncIterable<Row> {
  const folder = scratch()
  const run = ['run', '--engine', 'clique', '--nodes', '4', '--seed', String(randomInt(2 ** 32))]
  yield widthRow(
    'quorate run for # minutes, with page and CSV',
    10,
    (minutes) => () => () =>
      quorate([...run, '--duration', `${minutes}m`, '--report', 'r.html', '--csv', 'r.csv'], folder),
    1,
  )
}
