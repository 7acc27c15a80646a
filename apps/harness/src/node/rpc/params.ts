import type { Id } from '@quorate/engine-api'
import { parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'

const notHex = 'expected an even number of hex digits'

/** `Buffer` stops at the first pair that is not hex, which shows in the length. */
const bytes = v.pipe(
  v.string(notHex),
  v.rawTransform(({ dataset, addIssue }): Uint8Array => {
    const digits = dataset.value.replace(/^0x/i, '')
    const decoded = Buffer.from(digits, 'hex')
    if (decoded.length * 2 !== digits.length || Buffer.byteLength(digits) !== digits.length)
      addIssue({ message: notHex })
    return new Uint8Array(decoded)
  }),
)

const id = v.pipe(
  v.string(),
  v.regex(/^(0x)?([\da-f]{2}){1,64}$/i, 'expected an id in hex'),
  v.transform((text): Id => `0x${text.toLowerCase().replace('0x', '')}`),
)

const goal = v.picklist(['included', 'final'])
const timeoutMs = v.optional(wholeNumber(1, 300_000), 60_000)
const expiresAtMs = v.optional(wholeNumber(0))

export const blockParams = v.pipe(
  settingsObject({ height: v.optional(wholeNumber(0)), id: v.optional(id) }),
  v.check(
    (params) => params.height === undefined || params.id === undefined,
    'expected height or id, not both',
  ),
)

export const submitParams = v.pipe(
  settingsObject({
    text: v.optional(v.string()),
    body: v.optional(bytes),
    expiresAtMs,
    wait: v.optional(goal),
    timeoutMs,
  }),
  v.check(
    (params) => (params.text === undefined) !== (params.body === undefined),
    'expected either text or body',
  ),
)

export const submitManyParams = settingsObject({
  // Counted first, so that too many are refused before any is decoded.
  bodies: v.pipe(v.array(v.unknown()), v.maxLength(10_000), v.array(bytes)),
  expiresAtMs,
})

export const transactionParams = settingsObject({ id, wait: v.optional(goal), timeoutMs })

export const offerParams = settingsObject({ message: bytes })

/** Params are one object, which clients that send only lists may wrap in one. */
export function readParams<S extends v.GenericSchema>(schema: S, params: unknown): v.InferOutput<S> {
  const unwrapped = Array.isArray(params) && params.length <= 1 ? params[0] : params
  return parseSettings(schema, unwrapped ?? {}, 'bad-params')
}
