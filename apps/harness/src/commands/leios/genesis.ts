import { parseSettings, wholeNumber } from '@quorate/engine-api/settings'
import { maxKeyAgeEpochs } from '@quorate/leios-committee/rules'
import * as v from 'valibot'
import { readDocument } from '../../cli/document.js'

const kesFields = v.object({
  slotsPerKESPeriod: wholeNumber(1),
  maxKESEvolutions: wholeNumber(1),
  epochLength: wholeNumber(1),
})

/** The age at which a key expires on the network of a Shelley genesis file. */
export function readMaxKeyAge(path: string): number {
  const { slotsPerKESPeriod, maxKESEvolutions, epochLength } = readDocument(path, (value) =>
    parseSettings(kesFields, value),
  )
  return maxKeyAgeEpochs({
    slotsPerKesPeriod: slotsPerKESPeriod,
    maxKesEvolutions: maxKESEvolutions,
    epochLength,
  })
}
