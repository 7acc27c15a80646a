import { present } from '@quorate/engine-api/basics'

const coefficientBits = 64

/**
 * The sum of each point times its 64-bit coefficient, from additions alone (Pippenger's bucket method).
 * The libraries' own routines either walk all 255 bits or check every point's subgroup again.
 *
 * A window of bits at a time, from the top, the points are sorted into buckets by their digit and each
 * bucket is summed once. Then, a bit at a time, the total is doubled and gains the buckets with that bit.
 */
export function combineBySums<P>(sum: (points: P[]) => P, points: P[], coefficients: readonly bigint[]): P {
  // A wider window passes over the points less often, but has twice the buckets.
  const width = Math.min(Math.max(Math.floor(Math.log2(points.length)) - 3, 1), 10)
  let total: P | undefined
  for (let shift = Math.floor((coefficientBits - 1) / width) * width; shift >= 0; shift -= width) {
    const buckets = Array.from({ length: 1 << width }, (): P[] => [])
    const bigShift = BigInt(shift)
    points.forEach((point, index) => {
      present(buckets[Number(BigInt.asUintN(width, present(coefficients[index]) >> bigShift))]).push(point)
    })
    // One-bit buckets are used once, so summing them ahead would gain nothing.
    const sums = buckets.map((bucket, digit) =>
      width > 1 && digit > 0 && bucket.length > 1 ? [sum(bucket)] : bucket,
    )
    for (let bit = width - 1; bit >= 0; bit--) {
      const terms: P[] = total === undefined ? [] : [total, total]
      sums.forEach((bucket, digit) => {
        if ((digit >> bit) & 1) terms.push(...bucket)
      })
      if (terms.length > 0) total = sum(terms)
    }
  }
  return present(total, 'a combination has a coefficient that is not zero')
}
