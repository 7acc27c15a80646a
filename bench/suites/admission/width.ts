// Each operation at ten times the usual size, against its cost at that size.
import { randomBytes } from 'node:crypto'
import { assembleCertificate, encodeHistory, readHistory, signApproval, signingKey } from '@quorate/admission'
import { type Crypto, unwrap } from '@quorate/engine-api'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { type Churn, churningChain, contextOf, freshKeys, sampleCertificate } from './inputs.js'

type Sized = (size: number) => Trial

const buildingContext: Sized = (seats) => () => {
  const keys = freshKeys(seats)
  return () => contextOf(keys)
}

function approving(crypto: Crypto): Sized {
  return (seats) => () => {
    const keys = Array.from({ length: seats }, () => signingKey(randomBytes(32), { crypto }))
    const context = contextOf(keys)
    const { request } = sampleCertificate(keys, context).certificate
    return () => {
      const approvals = keys.map((key) => unwrap(signApproval(key, request, context, { crypto })))
      return unwrap(assembleCertificate(request, approvals, context, { crypto }))
    }
  }
}

function serving(churn: Churn): Sized {
  return (count) => () => () => churn.serve(count)
}

function following(churn: Churn, crypto: Crypto): Sized {
  return (count) => () => {
    const history = encodeHistory(churn.genesis, churn.heightAfter(count), churn.serve(count))
    return () => unwrap(readHistory(churn.genesis, history, { crypto }))
  }
}

export async function* widthRows(): AsyncIterable<Row> {
  const churn = await churningChain(200)
  yield await widthRow('admission: build the context of # seats', 3, buildingContext, 20)
  yield await widthRow('admission: serve # handoffs', 20, serving(churn), 20)
  for (const crypto of ['fast', 'portable'] as const) {
    yield await widthRow(`admission: sign # approvals and assemble them (${crypto})`, 3, approving(crypto), 5)
    yield await widthRow(
      `admission: authenticate # handoffs from genesis (${crypto})`,
      20,
      following(churn, crypto),
      5,
    )
  }
}
