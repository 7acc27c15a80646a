import { encodeCbor } from '@quorate/praos/cbor'
import { bech32, hex } from '@scure/base'
import { describe, expect, test } from 'vitest'
import {
  certificateGapSlots,
  decodeCardanoBlock,
  decodeKeyFile,
  decodeParameterUpdate,
  decodePoolRegistration,
  encodeKeyFile,
  encodePoolRegistration,
  fraction,
  loadBls,
  maxKeyAgeEpochs,
  selectCommittee,
  verifyCertifyingBlock,
} from '../src/rules.js'
import { buildBlock } from './blocks.js'
import { failsWith, hash, network, quorum } from './fixtures.js'

const bls = await loadBls('modelled')
const filled = (length, value = 1) => new Uint8Array(length).fill(value)

describe('parameters', () => {
  test.each([
    [432_000, 21],
    [21_600, 374],
    [129_600 * 62, 3],
    [129_600 * 62 - 1, 4],
  ])("a key's age is the KES life in epochs of %i slots, rounded up, plus two", (epochLength, age) => {
    expect(maxKeyAgeEpochs({ slotsPerKesPeriod: 129_600, maxKesEvolutions: 62, epochLength })).toBe(age)
  })

  test('the gap before a certificate is 3 L_hdr + L_vote + L_diff, rounded up to slots', () => {
    const gap = (diffusionMs) => certificateGapSlots({ headerMs: 1000, voteMs: 4000, diffusionMs }, 1000)
    expect([gap(7000), gap(7001)]).toEqual([14, 15])
  })

  test('an update gives keys 40 to 44 and passes over the rest', () => {
    const decode = (digits) => decodeParameterUpdate(hex.decode(digits))
    expect(decode('a600820102182801182902182a03182b190384182cd81e820304').value).toEqual({
      ...{ headerMs: 1, voteMs: 2, diffusionMs: 3 },
      ...{ size: 900, quorum },
    })
    for (const digits of ['a1182b1a00010000', 'a1182cd81e820504', 'a1182cd81e820000', 'a2182b01182b02']) {
      expect(decode(digits).code).toBe('malformed-parameters')
    }
  })
})

describe('pool registration', () => {
  const blsKey = { publicKey: filled(96), proof: filled(48) }
  const params = {
    operator: filled(28),
    vrfKeyHash: filled(32),
    pledge: 2n ** 64n - 1n,
    cost: 170_000_000n,
    margin: fraction(1n, 10n),
    rewardAccount: filled(29, 0xe0),
    owners: [filled(28, 2), filled(28, 3)],
    relays: [
      { kind: 'address', port: null, ipv4: filled(4), ipv6: null },
      { kind: 'host', port: 3001, dnsName: 'relay.example' },
      { kind: 'service', dnsName: 'example' },
    ],
    metadata: { url: 'https://pool.example', hash },
  }

  test.each([
    ['present', { blsKey }, 0x8b],
    ['null', { blsKey: null }, 0x8b],
    ['absent', {}, 0x8a],
  ])('bls_key %s reads back as it was written', (_name, key, head) => {
    const bytes = encodePoolRegistration({ ...params, ...key })
    expect(bytes[0]).toBe(head)
    expect(decodePoolRegistration(bytes).value).toStrictEqual({ ...params, ...key })
  })

  test('the set of owners may come without its tag', () => {
    const untagged = hex.encode(encodePoolRegistration(params)).replace('d90102', '')
    expect(decodePoolRegistration(hex.decode(untagged)).value).toEqual(params)
  })

  test.each([
    { blsKey: { ...blsKey, proof: filled(96) } },
    { blsKey: { ...blsKey, publicKey: filled(48) } },
    { margin: fraction(11n, 10n) },
    { owners: [filled(28), filled(28)] },
    { metadata: { url: 'x'.repeat(129), hash } },
  ])('a field out of shape is refused: %#', (change) => {
    expect(() => encodePoolRegistration({ ...params, ...change })).toThrow(
      failsWith('malformed-registration'),
    )
  })
})

describe('key files', () => {
  const secret = { kind: 'signing-key', bytes: filled(32, 0xab) }
  const envelope = JSON.parse(encodeKeyFile(secret))

  test("are cardano-cli's text envelopes, in either spelling", () => {
    expect(envelope).toEqual({
      type: 'BlsSigningKey_bls12-381-BLS-Signature-Minimal-Signature-Size',
      description: 'BLS12-381 signing key',
      cborHex: `5820${'ab'.repeat(32)}`,
    })
    for (const file of [
      secret,
      { kind: 'verification-key', bytes: filled(96) },
      { kind: 'possession-proof', bytes: filled(48) },
    ]) {
      expect(decodeKeyFile(encodeKeyFile(file))).toEqual(file)
      expect(decodeKeyFile(encodeKeyFile(file, { legacyType: true }))).toEqual(file)
    }
  })

  test('may be bech32', () => {
    const bytes = filled(96)
    expect(decodeKeyFile(`${bech32.encode('bls_vk', bech32.toWords(bytes), false)}\n`)).toEqual({
      kind: 'verification-key',
      bytes,
    })
  })

  test.each([
    'ab'.repeat(32),
    `{"cborHex": "${envelope.cborHex}" x`,
    'null',
    JSON.stringify({ ...envelope, type: 'PaymentSigningKeyShelley_ed25519' }),
    JSON.stringify({ ...envelope, cborHex: `${envelope.cborHex}ab` }),
    JSON.stringify({ ...envelope, cborHex: `${envelope.cborHex}x` }),
    `bls_sk1${'ab'.repeat(20)}`,
  ])('a bad one is refused without being quoted: %#', (text) => {
    expect(() => decodeKeyFile(text)).toThrow(failsWith('bad-key-file'))
    expect(() => decodeKeyFile(text)).not.toThrow('abab')
  })
})

describe('Cardano blocks', () => {
  const { pools, certificateOf } = network(bls, [1, 1])
  const committee = selectCommittee(bls, pools, { size: 2, quorum })
  const decode = (fields) => decodeCardanoBlock(buildBlock(fields).bytes)

  function verify(parentFields, childFields) {
    const block = decode(parentFields).value
    const child = decode({
      slot: 114,
      parent: block.headerHash,
      certificate: certificateOf([0, 1], block.headerHash),
      ...childFields,
    })
    return verifyCertifyingBlock(bls, committee, child.value, { block, gapSlots: 14 })
  }

  test("a certificate is for the parent's announcement, at least the gap later", () => {
    expect(verify({}, {}).value.weight).toBe(2n)
    expect(verify({}, { slot: 113 }).code).toBe('certificate-too-early')
    expect(verify({}, { parent: hash }).code).toBe('not-parent')
    expect(verify({ announces: false }, {}).code).toBe('nothing-announced')
    expect(verify({}, { certificate: null }).code).toBe('no-certificate')
    expect(verify({}, { certificate: certificateOf([0, 1]) }).code).toBe('bad-signature')
  })

  test('a block has a certificate or transactions, as its header says', () => {
    const certificate = certificateOf([0])
    expect(decode({ transactions: [[1], [2]] }).value.transactionCount).toBe(2)
    expect(decode({ certificate, transactions: [[1]] }).code).toBe('certificate-with-transactions')
    expect(decode({ certificate, flagged: false }).code).toBe('certificate-flag')
    expect(decode({ flagged: true }).code).toBe('certificate-flag')
    expect([decode({ bodyHash: hash }).code, decode({ extraSize: 1 }).code]).toEqual([
      'body-mismatch',
      'body-mismatch',
    ])
    expect(decodeCardanoBlock(encodeCbor([[], []])).code).toBe('malformed-block')
  })

  test('the header is hashed as it was received, with or without the era wrapper', () => {
    const { bytes, hash } = buildBlock({})
    expect(decodeCardanoBlock(Uint8Array.of(0x82, 8, ...bytes)).value.headerHash).toEqual(hash)
    const wide = decodeCardanoBlock(Uint8Array.of(0x82, 0x98, 2, ...bytes.subarray(2))).value
    expect(wide.slot).toBe(100n)
    expect(wide.headerHash).not.toEqual(hash)
  })
})
