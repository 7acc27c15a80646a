// Whether 32 bytes name a point at all. Decoding the point would answer too, but its square root costs as much
// as two whole signature checks on the fast back end, and only the root's existence matters here.
import { ed25519 } from '@noble/curves/ed25519.js'
import { bytesToNumberLE } from '@noble/curves/utils.js'

const { p, d } = ed25519.Point.CURVE()

/** Whether a value from 1 to p - 1 is a square modulo p: its Jacobi symbol, by quadratic reciprocity. */
function isSquare(value: bigint): boolean {
  let [top, bottom, bottomMod8, square] = [value, p, Number(p % 8n), true]
  while (top !== 0n) {
    const low = Number(BigInt.asUintN(30, top))
    if (low % 2 === 0) {
      const twos = low === 0 ? 30 : 31 - Math.clz32(low & -low)
      top >>= BigInt(twos)
      if (twos % 2 === 1 && (bottomMod8 === 3 || bottomMod8 === 5)) square = !square
    } else {
      if (low % 4 === 3 && bottomMod8 % 4 === 3) square = !square
      const rest = bottom % top
      bottom = top
      bottomMod8 = low % 8
      top = rest
    }
  }
  return square
}

/** Whether x^2 = (y^2 - 1) / (d y^2 + 1) has a solution, for a reduced y other than 1 and -1 (RFC 8032, 5.1.3). */
export function isOnCurve(encoding: Uint8Array): boolean {
  const ySquared = BigInt.asUintN(255, bytesToNumberLE(encoding)) ** 2n % p
  return isSquare(((ySquared + p - 1n) * (d * ySquared + 1n)) % p)
}
