import { RLP } from '@ethereumjs/rlp'
import { loadRules, parseHeader } from '@quorate/clique'
import { deriveSeed, fromId, unwrap } from '@quorate/engine-api/basics'

const zero = `0x${'00'.repeat(20)}`
export const rules = await loadRules({ period: 5 })

const accounts = Array.from({ length: 8 }, (_item, index) => deriveSeed(new Uint8Array(), `test/${index}`))
  .map((secret) => ({ secret, address: rules.addressOf(secret) }))
  .sort((left, right) => (left.address < right.address ? -1 : 1))
const named = (pick) =>
  Object.fromEntries(accounts.map((account, index) => ['ABCDEFGH'[index], pick(account)]))

/** Accounts A to H, in ascending order of address. Z is the zero address. */
export const key = named(({ secret }) => secret)
export const address = { ...named((account) => account.address), Z: zero }

export const addresses = (names) => [...names].map((name) => address[name])
export const names = (list) =>
  list.map((item) => Object.keys(address).find((name) => address[name] === item)).join('')

export function genesis(signers, using = rules, options = {}) {
  return using.genesis({ signers: addresses(signers), timestamp: 1_000_000, ...options })
}

/** Seals a script such as `A+D B C-A`: A votes to add D, B casts no vote, C votes to drop A. */
export function grow(parent, script, using = rules) {
  const chain = [parent]
  for (const [sealer, sign, target] of script.split(' ').filter(Boolean)) {
    const vote = sign && { address: address[target], authorize: sign === '+' }
    chain.push(using.seal(chain.at(-1), key[sealer], { vote }))
  }
  return chain
}

export const head = (signers, script, using = rules) => grow(genesis(signers, using), script, using).at(-1)

/** The block after `parent` as `sealer` would sign it, whether or not it may, with some fields changed. */
export function forge(parent, sealer, changes = {}, using = rules) {
  const signers = parent.signers.length > 0 ? parent.signers : [address[sealer]]
  const number = parent.header.fields.number + 1
  const { fields } = using.seal(
    { ...parent, signers: [address[sealer]], lastSealed: undefined },
    key[sealer],
  ).header
  return using.sign(
    {
      ...fields,
      difficulty: signers[number % signers.length] === address[sealer] ? 2n : 1n,
      extraData: extraData(number % using.config.epoch === 0 ? signers : []),
      ...changes,
    },
    key[sealer],
  )
}

export const extraData = (signers) =>
  Uint8Array.of(
    ...new Uint8Array(32),
    ...signers.flatMap((signer) => [...fromId(signer)]),
    ...new Uint8Array(65),
  )

/** A copy of a header whose seal `change` has edited. */
export function withSeal(header, change) {
  const copy = header.slice()
  change(unwrap(parseHeader(copy)).extraData.subarray(-65))
  return copy
}

/** A copy of a header with items of its RLP list replaced, and not signed again. */
export const withItems = (header, items) => RLP.encode(Object.assign(RLP.decode(header), items))

export const codeOf = (verdict) => (verdict.ok ? 'ok' : verdict.code)
