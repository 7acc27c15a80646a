/** The greatest common divisor, never negative. */
export function gcd(left: bigint, right: bigint): bigint {
  let [larger, smaller] = [left, right]
  while (smaller !== 0n) [larger, smaller] = [smaller, larger % smaller]
  return larger < 0n ? -larger : larger
}

/** Divides by a positive number, rounding towards minus infinity where `/` rounds towards zero. */
export function divideDown(dividend: bigint, divisor: bigint): bigint {
  return (dividend < 0n ? dividend - divisor + 1n : dividend) / divisor
}

/** Divides by a positive number, rounding towards plus infinity. */
export function divideUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend > 0n ? dividend + divisor - 1n : dividend) / divisor
}

/** The number of binary digits of a positive integer, and 0 for any other. */
export function bitLength(value: bigint): number {
  return value > 0n ? value.toString(2).length : 0
}

/** The largest integer whose `degree`-th power is at most `value`, which is not negative. */
export function integerRoot(value: bigint, degree: bigint): bigint {
  const length = BigInt(bitLength(value))
  if (length <= degree) return value > 0n ? 1n : 0n
  // Newton's method, started above the root, falls strictly until it reaches the root's floor.
  let root = 1n << divideUp(length, degree)
  for (;;) {
    const next = ((degree - 1n) * root + value / root ** (degree - 1n)) / degree
    if (next >= root) return root
    root = next
  }
}
