import { present } from '@quorate/engine-api/basics'

const coefficientBits = 64

/** The points by one digit of their coefficients, leaving out those whose digit is zero. */
function sortByDigit<P>(
  points: P[],
  coefficients: readonly bigint[],
  shift: number,
  width: number,
): Map<number, P[]> {
  const buckets = new Map<number, P[]>()
  const bigShift = BigInt(shift)
  points.forEach((point, index) => {
    const digit = Number(BigInt.asUintN(width, present(coefficients[index]) >> bigShift))
    const bucket = buckets.get(digit)
    if (bucket) bucket.push(point)
    else if (digit > 0) buckets.set(digit, [point])
  })
  return buckets
}

/**
 * The sum of each point times its 64-bit coefficient, from additions alone (Pippenger's bucket method).
 * The libraries' own routines either walk all 255 bits or check every point's subgroup again.
 *
 * A window of bits at a time, from the top, the points are sorted into buckets by their digit and each
 * bucket is summed once. Then, a bit at a time, the total is doubled and gains the buckets with that bit.
 */
export function combineBySums<P>(
  sumEach: (lists: P[][]) => P[],
  points: P[],
  coefficients: readonly bigint[],
): P {
  // A wider window passes over the points less often, but has twice the buckets.
  const width = Math.min(Math.max(Math.floor(Math.log2(points.length)) - 3, 1), 10)
  let total: P[] = []
  for (let shift = Math.floor((coefficientBits - 1) / width) * width; shift >= 0; shift -= width) {
    const buckets = sortByDigit(points, coefficients, shift, width)
    const digits = [...buckets.keys()]
    // One-bit buckets are used once, so summing them ahead would gain nothing.
    const sums = width === 1 ? [...buckets.values()] : sumEach([...buckets.values()]).map((sum) => [sum])
    for (let bit = width - 1; bit >= 0; bit--) {
      const terms = [...total, ...total]
      for (const [index, digit] of digits.entries())
        if ((digit >> bit) & 1) terms.push(...present(sums[index]))
      if (terms.length > 0) total = sumEach([terms])
    }
  }
  return present(total[0], 'a combination has a coefficient that is not zero')
}
