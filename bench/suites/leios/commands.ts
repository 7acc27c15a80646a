import { running, scratch } from '../../command.js'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { drawPools, writeStake } from './election.js'

/** Whole processes of `quorate leios`. */
export async function* commandRows(): AsyncIterable<Row> {
  const folder = scratch()
  const committee = (poolCount: number): Trial =>
    running(
      `leios committee --stake ${writeStake(folder, drawPools(poolCount))} --size ${poolCount} --json`,
      folder,
    )
  yield widthRow('leios width: quorate leios committee, # pools', 2800, committee, 1)
}
