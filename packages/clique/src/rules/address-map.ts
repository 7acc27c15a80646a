import type { Id } from '@quorate/engine-api/basics'

interface Leaf<V> {
  readonly address: Id
  readonly value: V
}

/**
 * An immutable map, as a trie over an address's hex digits. A change copies one short path and shares the
 * rest, so a snapshot per block stays cheap with 1,000 signers or an epoch full of votes. `undefined` is
 * the empty map.
 */
export type AddressMap<V> = undefined | Leaf<V> | readonly AddressMap<V>[]

const firstDigit = '0x'.length

function digitAt(address: Id, position: number): number {
  const code = address.charCodeAt(position)
  return code <= 0x39 ? code - 0x30 : code - 0x57
}

export function lookUp<V>(map: AddressMap<V>, address: Id): V | undefined {
  let node = map
  for (let position = firstDigit; node && !('address' in node); position++)
    node = node[digitAt(address, position)]
  return node?.address === address ? node.value : undefined
}

/** The map with `address` set to `value`, or removed if that is `undefined`. Equal maps have one shape. */
export function withEntry<V>(
  map: AddressMap<V>,
  address: Id,
  value: V | undefined,
  position = firstDigit,
): AddressMap<V> {
  let children: AddressMap<V>[]
  if (map && !('address' in map)) children = map.slice()
  else if (!map || map.address === address) return value === undefined ? undefined : { address, value }
  else if (value === undefined) return map
  else {
    children = new Array<AddressMap<V>>(16).fill(undefined)
    children[digitAt(map.address, position)] = map
  }
  const digit = digitAt(address, position)
  children[digit] = withEntry(children[digit], address, value, position + 1)
  if (value !== undefined) return children
  const [only, another] = children.filter((child) => child !== undefined)
  return another || (only && !('address' in only)) ? children : only
}

/** In ascending order of address. */
export function entriesOf<V>(map: AddressMap<V>, found: Leaf<V>[] = []): Leaf<V>[] {
  if (map && 'address' in map) found.push(map)
  else for (const child of map ?? []) entriesOf(child, found)
  return found
}
