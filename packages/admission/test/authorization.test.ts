import { unwrap } from '@quorate/engine-api'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { consentDigest } from '../src/authorization/request.js'
import { maxWeight } from '../src/committee.js'
import {
  assembleCertificate,
  decodeApproval,
  decodeCertificate,
  decodeRequest,
  encodeApproval,
  encodeCertificate,
  encodeRequest,
  requestAdmission,
  requestRemoval,
  signApproval,
  verifyApproval,
  verifyCertificate,
  verifyRequest,
} from '../src/index.js'
import {
  approvalBy,
  backEnds,
  candidate,
  certificateBy,
  codeOf,
  contextOf,
  flipBit,
  idOf,
  keys,
  overwrite,
  range,
  voteBy,
  withCode,
} from './kit.js'

const context = contextOf([6, 1, 1, 1], { standby: 1 })
const request = unwrap(requestAdmission(candidate, context))
const removal = unwrap(requestRemoval(keys[3].publicKey, context))
const judge = (bytes, options) => {
  const certificate = decodeCertificate(bytes)
  return codeOf(certificate.ok ? verifyCertificate(certificate.value, context, options) : certificate)
}

describe.each(backEnds)('the quorum, on the %s back end', (crypto) => {
  test.each([
    ['exactly two thirds is not enough', [0], 'no-quorum'],
    ['one unit more is', [0, 1], 'ok'],
    ['a majority of heads with too little power is not', [1, 2, 3], 'no-quorum'],
    ['a standby member adds no power', [0, 4], 'unknown-voter'],
    ['an outsider voids even a full quorum', [0, 1, 2, 3, 9], 'unknown-voter'],
    ['the candidate cannot approve itself', [0, 40], 'unknown-voter'],
  ])('%s', (_rule, signers, code) => {
    for (const subject of [request, removal]) {
      expect(judge(encodeCertificate(certificateBy(signers, subject)), { crypto })).toBe(code)
    }
  })

  test('a corrupt surplus signature voids the certificate, wherever it stands', () => {
    const { approvals } = certificateBy([0, 1, 2, 3], request)
    for (const n of [1, 2, 3]) {
      const spoiled = approvals.map((approval) =>
        approval.voter === keys[n].id ? { ...approval, signature: flipBit(approval.signature, 3) } : approval,
      )
      expect(codeOf(verifyCertificate({ request, approvals: spoiled }, context, { crypto }))).toBe(
        'bad-signature',
      )
    }
  })
})

test('any signers of any weights pass exactly when three times their weight exceeds twice the total', () => {
  const weight = fc.oneof(fc.bigInt(1n, 4n), fc.bigInt(maxWeight - 2n, maxWeight))
  const property = fc.property(
    fc.array(fc.tuple(weight, fc.boolean()), { minLength: 1, maxLength: 7 }),
    (seats) => {
      const signers = range(seats.length).filter((n) => n === 0 || seats[n][1])
      const sum = (indices) => indices.reduce((total, n) => total + seats[n][0], 0n)
      const place = contextOf(seats.map(([power]) => power))
      const verdict = verifyCertificate(
        certificateBy(signers, unwrap(requestAdmission(candidate, place))),
        place,
      )
      expect(codeOf(verdict)).toBe(3n * sum(signers) > 2n * sum(range(seats.length)) ? 'ok' : 'no-quorum')
    },
  )
  fc.assert(property, { seed: 7, numRuns: 80 })
})

describe('a request', () => {
  /** With the candidate's consent to whatever the intent has become. */
  function altered(change, key = candidate) {
    const intent = { ...request.intent, ...change }
    return decodeRequest(
      encodeRequest({ kind: 'admission', intent, consent: key.sign(consentDigest(intent)) }),
    )
  }

  test.each([
    [{ chainId: 0 }, 'zero-field'],
    [{ genesis: idOf(0) }, 'zero-field'],
    [{ height: 0n }, 'zero-field'],
    [{ parent: idOf(0) }, 'zero-field'],
    [{ committeeRoot: idOf(0) }, 'zero-field'],
    [{ height: 2n ** 64n - 1n }, 'terminal-height'],
    [{ height: 2n ** 64n - 2n }, 'ok'],
    [{ publicKey: new Uint8Array(32) }, 'weak-key'],
    [{ publicKey: overwrite(new Uint8Array(32), 0, [2]) }, 'weak-key'],
  ])('with zero coordinates, a terminal height or a weak key does not decode (%#)', (change, code) => {
    expect(codeOf(altered(change))).toBe(code)
  })

  test.each([
    [{ chainId: 8 }, 'wrong-chain'],
    [{ genesis: idOf(3) }, 'wrong-genesis'],
    [{ height: 4n }, 'wrong-height'],
    [{ height: 6n }, 'wrong-height'],
    [{ parent: idOf(3) }, 'wrong-parent'],
    [{ committeeRoot: contextOf([6, 1, 1, 2]).committeeRoot }, 'wrong-committee'],
  ])('holds only at its own chain, genesis, height, fork and committee (%#)', (change, code) => {
    const foreign = unwrap(altered(change))
    expect(codeOf(verifyRequest(foreign, context))).toBe(code)
    expect(codeOf(verifyCertificate(certificateBy([0, 1], foreign), context))).toBe(code)
    expect(codeOf(signApproval(keys[0], foreign, context))).toBe(code)
  })

  test("needs the candidate's own consent", () => {
    expect(codeOf(verifyRequest(request, context))).toBe('ok')
    expect(judge(encodeCertificate(certificateBy([0, 1], unwrap(altered({}, keys[0])))))).toBe('bad-consent')
  })

  test.each([1, 4])('is refused for a key in the roster, seated or on standby (%i)', (n) => {
    expect(codeOf(requestAdmission(keys[n], context))).toBe('already-in-roster')
    const forced = unwrap(altered({ publicKey: keys[n].publicKey }, keys[n]))
    expect(judge(encodeCertificate(certificateBy([0, 1], forced)))).toBe('already-in-roster')
  })

  test('fits a roster of 31, but not one of 32, standby included', () => {
    const certificate = certificateBy([0, 1], request)
    expect(codeOf(verifyCertificate(certificate, contextOf([6, 1, 1, 1], { standby: 27 })))).toBe('ok')
    expect(codeOf(verifyCertificate(certificate, contextOf([6, 1, 1, 1], { standby: 28 })))).toBe(
      'roster-full',
    )
  })

  test('to remove names a member, and never the only seat', () => {
    expect(codeOf(requestRemoval(candidate.publicKey, context))).toBe('not-in-roster')
    const alone = contextOf([1], { standby: 1 })
    expect([0, 1].map((n) => codeOf(requestRemoval(keys[n].publicKey, alone)))).toEqual([
      'empty-committee',
      'ok',
    ])
  })
})

describe('an approval', () => {
  const check = (approval, subject = request) => codeOf(verifyApproval(approval, subject, context))

  test('is signed only by a seat', () => {
    expect(check(unwrap(signApproval(keys[1], request, context)))).toBe('ok')
    expect([4, 9].map((n) => codeOf(signApproval(keys[n], request, context)))).toEqual([
      'unknown-voter',
      'unknown-voter',
    ])
  })

  test('cannot be a precommit, as bytes or as a signature', () => {
    const precommit = voteBy(0, context, 'precommit', 0, request.id)
    expect(codeOf(decodeApproval(precommit.bytes))).toBe('wrong-length')
    expect(codeOf(decodeApproval(precommit.bytes.subarray(0, 136)))).toBe('unsupported-format')
    expect(check({ ...approvalBy(0, request), signature: precommit.signature })).toBe('bad-signature')
  })

  test('does not carry over to another voter, request or kind of change', () => {
    const other = unwrap(requestAdmission(keys[41], context))
    expect(check({ ...approvalBy(0, request), voter: keys[1].id })).toBe('bad-signature')
    expect(check(approvalBy(0, other))).toBe('other-request')
    expect(check({ ...approvalBy(0, other), requestId: request.id })).toBe('bad-signature')
    expect(check(approvalBy(0, { ...removal, kind: 'admission' }), removal)).toBe('other-request')
    expect(check({ ...approvalBy(0, { ...removal, kind: 'admission' }), kind: 'removal' }, removal)).toBe(
      'bad-signature',
    )
  })

  test.each([8, 40])('with a zero request id or voter does not decode (offset %i)', (offset) => {
    const bytes = overwrite(encodeApproval(approvalBy(0, request)), offset, new Uint8Array(32))
    expect(codeOf(decodeApproval(bytes))).toBe('zero-field')
  })
})

describe('assembly', () => {
  const assemble = (approvals) => assembleCertificate(request, approvals, context)
  const by = (...signers) => signers.map((n) => approvalBy(n, request))

  test('gives the same bytes for any order of arrival', () => {
    const expected = encodeCertificate(certificateBy([0, 1, 2, 3], request))
    const property = fc.property(fc.shuffledSubarray(by(0, 1, 2, 3), { minLength: 4 }), (approvals) => {
      expect(encodeCertificate(unwrap(assemble(approvals)))).toEqual(expected)
    })
    fc.assert(property, { seed: 7, numRuns: 30 })
  })

  test('refuses duplicates, foreign approvals, too little power, none and too many', () => {
    const cases = [by(0, 1, 0), [...by(0, 1), approvalBy(2, removal)], by(0), [], by(...range(33))]
    expect(cases.map((approvals) => codeOf(assemble(approvals)))).toEqual([
      'duplicate-voter',
      'other-request',
      'no-quorum',
      'signature-count',
      'signature-count',
    ])
  })
})

describe("a certificate's bytes", () => {
  const certificate = certificateBy([0, 1, 2], request)
  const bytes = encodeCertificate(certificate)
  const [first, second] = certificate.approvals
  const listing = (...approvals) => encodeCertificate({ request, approvals })

  test.each([
    ['another order', listing(second, first), 'unsorted-voters'],
    ['a repeated voter', listing(first, first), 'duplicate-voter'],
    ['a zero voter', listing({ ...first, voter: idOf(0) }, second), 'zero-field'],
    ['a count of none', listing(), 'signature-count'],
    ['a count of 33', overwrite(bytes, 220, [33]), 'signature-count'],
    ['a count below the body', overwrite(bytes, 220, [2]), 'wrong-length'],
    ['a count above the body', overwrite(bytes, 220, [4]), 'wrong-length'],
    ['a trailing byte', Uint8Array.of(...bytes, 0), 'wrong-length'],
    ['oversize', overwrite(new Uint8Array(3294), 0, bytes), 'too-large'],
    ['another version', overwrite(bytes, 7, [0x32]), 'unsupported-format'],
  ])('are refused with %s', (_fault, wrong, code) => {
    expect(codeOf(decodeCertificate(wrong))).toBe(code)
  })

  test('hold a whole committee of 32', () => {
    const full = encodeCertificate(certificateBy(range(32), request))
    expect([full.length, codeOf(decodeCertificate(full))]).toEqual([3293, 'ok'])
  })

  test.each([request, removal])(
    'are refused after every truncation and every one-bit mutation ($kind)',
    (subject) => {
      const whole = encodeCertificate(certificateBy([0, 1, 2], subject))
      expect(judge(whole)).toBe('ok')
      expect(range(whole.length).filter((length) => decodeCertificate(whole.subarray(0, length)).ok)).toEqual(
        [],
      )
      expect(range(whole.length * 8).filter((bit) => judge(flipBit(whole, bit)) === 'ok')).toEqual([])
    },
  )

  test('of a request or approval are refused likewise', () => {
    const formats = [
      [encodeRequest(request), decodeRequest, (value) => verifyRequest(value, context)],
      [
        encodeApproval(approvalBy(0, request)),
        decodeApproval,
        (value) => verifyApproval(value, request, context),
      ],
    ]
    for (const [whole, decode, verify] of formats) {
      const passes = (input) => [decode(input)].some((decoded) => decoded.ok && verify(decoded.value).ok)
      const cut = range(whole.length).map((length) => whole.subarray(0, length))
      const flipped = range(whole.length * 8).map((bit) => flipBit(whole, bit))
      expect([whole, ...cut, ...flipped, Uint8Array.of(...whole, 0)].filter(passes)).toEqual([whole])
    }
  })
})

test.each([
  [{ seats: [] }, 'bad-roster'],
  [{ standby: 32 }, 'bad-roster'],
  [{ seats: [0, 0].map((n) => ({ publicKey: keys[n].publicKey, weight: 1n })) }, 'bad-roster'],
  [{ seats: [{ publicKey: keys[0].publicKey, weight: 0n }] }, 'bad-roster'],
  [{ seats: [{ publicKey: keys[0].publicKey, weight: maxWeight + 1n }] }, 'bad-roster'],
  [{ seats: [{ publicKey: new Uint8Array(32), weight: 1n }] }, 'weak-key'],
  [{ height: 2n ** 64n }, 'bad-field'],
])('a context that no chain could have is refused (%#)', (place, code) => {
  expect(() => contextOf([1], place)).toThrow(withCode(code))
})
