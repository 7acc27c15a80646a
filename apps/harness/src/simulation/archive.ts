import { randomUUID } from 'node:crypto'
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import type { Archive } from '@quorate/engine-api/simulator'
import { fileError } from '../cli/files.js'

/** Keeps a simulation's old blocks in a temporary file. The file has no name, so even a killed run leaves nothing. */
export class FileArchive implements Archive {
  #file: number | undefined
  #size = 0

  keep(bytes: Uint8Array): () => Uint8Array {
    // A simulated load is padded with zeros, for which run lengths are enough.
    const packed = deflateRawSync(bytes, { strategy: constants.Z_RLE })
    try {
      this.#file ??= openUnnamed()
      appendFileSync(this.#file, packed)
    } catch (error) {
      throw fileError("write the simulated nodes' disks to", tmpdir(), error)
    }
    const read = this.#reader(this.#file, this.#size, packed.length, bytes.length)
    this.#size += packed.length
    return read
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file)
  }

  /** Apart from `keep`, so that the closure cannot hold on to the bytes. */
  #reader(file: number, position: number, packedLength: number, length: number): () => Uint8Array {
    return () => {
      const packed = Buffer.allocUnsafe(packedLength)
      readSync(file, packed, { position })
      // With room to spare in one chunk, zlib neither joins chunks nor allocates another.
      const { buffer, byteOffset } = inflateRawSync(packed, { chunkSize: length + constants.Z_MIN_CHUNK })
      return new Uint8Array(buffer, byteOffset, length)
    }
  }
}

function openUnnamed(): number {
  const path = join(tmpdir(), `quorate-${randomUUID()}`)
  const file = openSync(path, 'ax+', 0o600)
  rmSync(path)
  return file
}
