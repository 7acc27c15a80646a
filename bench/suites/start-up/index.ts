// Whole processes of `quorate` on small inputs, against a Node.js that does nothing.
import { fileURLToPath } from 'node:url'
import { toId } from '@quorate/engine-api/basics'
import { engineNames } from '../../../apps/harness/src/engines.js'
import { node, running, scratch } from '../../command.js'
import { costRatio, interleave, type Suite } from '../../measure.js'
import { period } from '../clique/chains.js'
import { poolId, rbHash } from '../commands/inputs.js'
import { writeInputs } from './inputs.js'

/** Keys derived, messages signed and distinct messages verified. */
type BlsWork = readonly [number, number, number]

const cryptography = fileURLToPath(new URL('cryptography.js', import.meta.url))
const anchors = 'genesis.bin validators.bin'
const committee = '--stake stake.csv --size 4'
const block = `--rb-hash ${toId(rbHash)}`
const usesBls = (engine: string): boolean => engine === 'leios' || engine === 'fa-sortition'

/** A name, its further arguments, and any BLS work. Other cryptography is quick, and is counted as ours. */
const commands: readonly (readonly [string, string, BlsWork?])[] = [
  ['--help', ''],
  ['run --help', ''],
  ['clique audit', `chain.rlp --period ${period}`],
  ['clique snapshot', `chain.rlp --period ${period}`],
  ['clique diagnose', `chain.rlp chain.rlp --period ${period}`],
  ['clique genesis', 'genesis.json'],
  ['leios committee', '--stake mainnet.csv --size 900'],
  ['leios seat', `--stake mainnet.csv --size 900 --pool ${poolId}`],
  ['leios keygen', 'OUT', [1, 1, 0]],
  ['leios check-key', 'bls.vkey bls.pop', [0, 0, 1]],
  ['leios vote', `--signing-key bls.skey --seat 0 ${block}`, [0, 1, 0]],
  ['leios certify', `votes.cbor ${committee}`, [0, 0, 5]],
  ['leios verify', `cert.cbor ${committee} ${block}`, [0, 0, 5]],
  ['sortition plan', '--stake mainnet.csv'],
  ['sortition odds', `--stake mainnet.csv --pool ${poolId}`],
  ['admission keygen', 'OUT'],
  ['admission request', `${anchors} candidate.seed 1 OUT`],
  ['admission inspect', `${anchors} request.bin 0.approval`],
  ['admission approve', `${anchors} request.bin validator-0.seed signing-0.bin OUT`],
  ['admission assemble', `${anchors} request.bin OUT 0.approval 1.approval 2.approval`],
  ['admission verify', `${anchors} request.bin certificate.bin`],
  ...engineNames.flatMap((engine) => {
    const work = (...counts: BlsWork): BlsWork | undefined => (usesBls(engine) ? counts : undefined)
    // Four pools have two keys and a proof each. Reading their network checks the proofs.
    return [
      [`init --engine ${engine}`, 'OUT', work(8, 4, 4)],
      [`verify ${engine}`, `${engine}/chain.bin`, work(0, 0, 6)],
      [`export ${engine}`, 'OUT', work(0, 0, 4)],
    ] as const
  }),
]

export const rows: Suite = async function* () {
  const folder = scratch()
  await writeInputs(folder)
  for (const [name, rest, work] of commands) {
    const { whole, empty, bare } = await interleave(
      {
        whole: running(`${name} ${rest}`.trim(), folder),
        empty: () => () => node(['-e', '0']),
        bare: () => () => work && node([cryptography, ...work.map(String)]),
      },
      9,
    )
    const cryptographyMs = work ? bare - empty : 0
    yield costRatio(
      {
        name: `quorate ${name}${work ? `, less ${cryptographyMs.toFixed(0)} ms of cryptography` : ''}`,
        ours: whole - cryptographyMs,
        baseline: empty,
        against: 'node -e 0',
      },
      name === '--help' ? 2 : 6,
    )
  }
}
