import { toId } from '@quorate/engine-api/basics'
import { delayNotice, type Notice } from '../audit/notices.js'
import {
  addressBytes,
  ascending,
  buildExtraData,
  listedSigners,
  sealBytes,
  vanityBytes,
} from '../header/extra-data.js'
import { type HeaderFields, zeroAddress } from '../header/header.js'
import type { CliqueConfig } from '../rules/config.js'
import { maxGasLimit } from '../rules/format.js'
import { minGasLimit } from '../rules/gas.js'
import { type Client, clientsOf, dialects, forkKeys, timingOf } from './clients.js'
import type { Section } from './section.js'

/** With an `error` the chain cannot run as meant. A `warning` is for the operator to judge. */
export interface Finding extends Notice {
  readonly severity: 'error' | 'warning'
}

interface Subject {
  readonly client: Client
  readonly file: Section
  readonly config: Section
  readonly clique: Section
  readonly rules: CliqueConfig
  readonly fields: HeaderFields
}

type Findings = (Finding | false)[]

const error = (code: string, message: string): Finding => ({ severity: 'error', code, message })
const warning = (code: string, message: string): Finding => ({ severity: 'warning', code, message })

/** A right `extraData`, with the file's own signers where they can be told from the wrong one. */
function suggestExtraData(extraData: Uint8Array): string {
  const unsealed = extraData.subarray(extraData.length % addressBytes === 0 ? 0 : vanityBytes)
  const padded = new Uint8Array(vanityBytes + unsealed.length + sealBytes)
  padded.set(unsealed, vanityBytes)
  const signers = listedSigners(padded).filter((address) => !address.startsWith('0x00000000'))
  return signers.length > 0
    ? `If its signers are ${signers.join(', ')}, write ${toId(buildExtraData(ascending(signers)))}`
    : `Write 0x${'00'.repeat(vanityBytes)}<each signer's 40 hex digits>${'00'.repeat(sealBytes)}`
}

function checkExtraData({ fields: { extraData } }: Subject): Findings {
  const { length } = extraData
  const listBytes = length - vanityBytes - sealBytes
  const listed = listedSigners(extraData)
  const size = `extraData has ${length} ${length === 1 ? 'byte' : 'bytes'}; it needs 32 + 20 per signer + 65.`
  if (listBytes < 0) return [error('short-extra-data', `${size} ${suggestExtraData(extraData)}`)]
  return [
    listBytes % addressBytes !== 0 &&
      error(
        'partial-signer',
        `${size} geth would ignore the odd bytes, and may misread the signers. ${suggestExtraData(extraData)}`,
      ),
    listed.length === 0 && error('no-signers', 'extraData lists no signer, so no block can follow.'),
    listed.includes(zeroAddress) &&
      warning(
        'zero-signer',
        'The zero address is a signer. It can never seal, but counts towards the majority.',
      ),
    ascending(listed).join() !== listed.join() &&
      warning(
        'unsorted-signers',
        'The signers are repeated or not in ascending order. geth takes that; ethereumjs does not.',
      ),
  ]
}

function checkTiming({ client, clique, rules, fields }: Subject): Findings {
  const other = client === 'geth' ? 'besu' : 'geth'
  const [ours, theirs] = [dialects[client], dialects[other]]
  const written = clientsOf(clique)
  const elsewhere = timingOf(clique, other)
  const differ = elsewhere.period !== rules.period || elsewhere.epoch !== rules.epoch
  const ignores = (reader: typeof ours, writer: typeof ours, { period, epoch }: typeof elsewhere): string =>
    `${reader.title} ignores \`${writer.period}\` and \`${writer.epoch}\`, and would run with period ${period} and epoch ${epoch}; set \`${reader.period}\` and \`${reader.epoch}\``
  const conflict = `${ours.title} would run with period ${rules.period} and epoch ${rules.epoch}, but ${theirs.title} with ${elsewhere.period} and ${elsewhere.epoch}. The genesis hash covers neither.`
  return [
    differ && written.length === 2 && error('clients-disagree', conflict),
    differ && written.join() === other && error('other-client-keys', `${ignores(ours, theirs, rules)}.`),
    differ &&
      written.join() === client &&
      warning('one-client-keys', `${ignores(theirs, ours, elsewhere)} too if it is to join.`),
    written.length === 0 && warning('default-timing', `config.clique sets no period. ${conflict}`),
    rules.period === 0 &&
      (client === 'besu'
        ? error('zero-period', 'Besu cannot be set to period 0.')
        : warning(
            'zero-period',
            'With period 0, blocks are sealed only for transactions, and may share a timestamp.',
          )),
    ...delayNotice(rules.period, ascending(listedSigners(fields.extraData))).map(({ code, message }) =>
      warning(code, message),
    ),
  ]
}

function checkForks({ client, config, rules, fields }: Subject): Findings {
  const blocks = forkKeys.map((key) => config.count(key) ?? Number.POSITIVE_INFINITY)
  const early = blocks.findIndex((block, index) => block < (blocks[index - 1] ?? 0))
  const times = (['shanghaiTime', 'cancunTime'] as const).filter((key) => rules[key] !== undefined)
  const terminal = rules.terminalTotalDifficulty
  return [
    client === 'geth' &&
      early > 0 &&
      warning(
        'fork-order',
        `geth wants ${forkKeys[early - 1]} to be set, and no later than ${forkKeys[early]}.`,
      ),
    ...times.map((key) =>
      rules.londonBlock === 0 && (rules[key] ?? 0) <= fields.timestamp
        ? error('unsupported-fork', `${key} is active from the start, and Clique does not support that fork.`)
        : terminal === undefined &&
          warning(
            'unsupported-fork',
            `Clique does not support the fork of ${key}, so the chain stops at that time.`,
          ),
    ),
    terminal !== undefined &&
      terminal <= fields.difficulty &&
      error(
        'merged-at-genesis',
        'terminalTotalDifficulty is reached at genesis, so Clique never seals a block.',
      ),
  ]
}

function checkFields({ client, file, config, fields }: Subject): Findings {
  return [
    fields.number !== 0 && error('non-zero-number', `number is ${fields.number}; a genesis is block 0.`),
    (fields.gasLimit < minGasLimit || fields.gasLimit > maxGasLimit) &&
      error(
        'bad-gas-limit',
        `gasLimit is ${fields.gasLimit}; it must be from ${minGasLimit} to ${maxGasLimit}.`,
      ),
    client === 'geth' &&
      !file.section('alloc') &&
      error('missing-alloc', 'geth requires alloc, even if it is {}.'),
    config.count('chainId') === undefined && warning('missing-chain-id', 'config.chainId is missing.'),
  ]
}

export function checkGenesis(subject: Subject): Finding[] {
  return [checkExtraData, checkTiming, checkForks, checkFields]
    .flatMap((check) => check(subject))
    .filter((finding) => finding !== false)
}
