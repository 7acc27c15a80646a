import { quorate, scratch, startUpRow } from '../../command.js'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { drawPools, writeStake } from './election.js'

/** Whole processes of `quorate leios`. */
export async function* commandRows(): AsyncIterable<Row> {
  const folder = scratch()
  const run =
    (line: string): Trial =>
    () =>
    () =>
      quorate(['leios', ...line.split(' ')], folder)
  const committee = (poolCount: number): Trial =>
    run(`committee --stake ${writeStake(folder, drawPools(poolCount))} --size ${poolCount} --json`)
  quorate(['leios', 'keygen'], folder)
  yield startUpRow('quorate leios committee, 100 pools', committee(100))
  yield startUpRow('quorate leios check-key, cryptography included', run('check-key bls.vkey bls.pop'))
  yield widthRow('leios width: quorate leios committee, # pools', 2800, committee, 1)
}
