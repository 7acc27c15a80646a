// Leios at the size of Cardano's mainnet. These rows take minutes, so they are a suite of their own.
import { costRatio, type Suite, speedUp } from '../measure.js'
import { measureRun, stake } from './simulator/process.js'

const realTime = { baseline: 25 * 60_000, against: 'real time' }
const leios = ['--engine', 'leios', '--duration', '25m', ...stake.args]

export const rows: Suite = async function* () {
  const real = measureRun([...leios, '--nodes', '100'])
  yield speedUp(
    { name: `run leios, 100 nodes, 25 minutes, real signatures, ${stake.label}`, ours: real.ms, ...realTime },
    10,
  )
  const { ms, megabytes } = measureRun([...leios, '--nodes', '750', '--crypto', 'modelled'])
  const name = `run leios, 750 nodes, 25 minutes, modelled signatures, ${stake.label}`
  yield speedUp({ name: `${name}: time`, ours: ms, ...realTime }, 5)
  yield costRatio(
    { name: `${name}: memory`, ours: megabytes, baseline: 2000, against: '2 GB', unit: 'MB' },
    1,
  )
}
