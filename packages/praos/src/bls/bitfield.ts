import { assert } from '@quorate/engine-api/basics'

/** The length of a bitfield over this many seats. */
export function bitfieldBytes(seatCount: number): number {
  return Math.ceil(seatCount / 8)
}

/** Marks who signed an aggregate. Seat 0 is the high bit of the first byte. */
export function encodeBitfield(seats: Iterable<number>, seatCount: number): Uint8Array {
  const bytes = new Uint8Array(bitfieldBytes(seatCount))
  for (const seat of seats) {
    assert(Number.isInteger(seat) && seat >= 0 && seat < seatCount, 'a marked seat exists')
    bytes[seat >> 3] = (bytes[seat >> 3] as number) | (0x80 >> (seat & 7))
  }
  return bytes
}

/** Every marked position in ascending order, padding bits included. */
export function decodeBitfield(bytes: Uint8Array): number[] {
  const seats: number[] = []
  for (let seat = 0; seat < 8 * bytes.length; seat++) {
    if ((bytes[seat >> 3] as number) & (0x80 >> (seat & 7))) seats.push(seat)
  }
  return seats
}
