// Keys, certificates and chains from fresh seeds, made through the package's public surface.
import { randomBytes } from 'node:crypto'
import {
  admission,
  assembleCertificate,
  type Certificate,
  type ChainStatus,
  type Context,
  createContext,
  encodeCertificate,
  type Genesis,
  requestAdmission,
  type SigningKey,
  signApproval,
  signingKey,
} from '@quorate/admission'
import { present, toId, unwrap } from '@quorate/engine-api'
import { simulate } from '@quorate/engine-api/simulator'

export function freshKeys(count: number): SigningKey[] {
  return Array.from({ length: count }, () => signingKey(randomBytes(32)))
}

export function contextOf(keys: readonly SigningKey[]): Context {
  const seats = keys.map(({ publicKey }) => ({ publicKey, weight: 1n }))
  return createContext({
    chainId: 1,
    genesis: toId(randomBytes(32)),
    height: 2n,
    parent: toId(randomBytes(32)),
    seats,
  })
}

/** A signature with what it signs, as bare cryptography takes it. */
export interface Signature {
  readonly publicKey: Uint8Array
  readonly message: Uint8Array
  readonly signature: Uint8Array
}

export interface Sample {
  readonly certificate: Certificate
  readonly bytes: Uint8Array
  /** The consent and every approval. */
  readonly signatures: readonly Signature[]
}

/** A new candidate's certificate, approved by every key. */
export function sampleCertificate(keys: readonly SigningKey[], context: Context): Sample {
  const signatures: Signature[] = []
  const recorded = ({ publicKey, sign }: SigningKey): SigningKey => ({
    publicKey,
    sign(message) {
      const signature = sign(message)
      signatures.push({ publicKey, message, signature })
      return signature
    },
  })
  const request = unwrap(requestAdmission(recorded(present(freshKeys(1)[0])), context))
  const approvals = keys.map((key) => unwrap(signApproval(recorded(key), request, context)))
  const certificate = unwrap(assembleCertificate(request, approvals, context))
  return { certificate, bytes: encodeCertificate(certificate), signatures }
}

/** A chain with many handoffs. */
export interface Churn {
  readonly genesis: Genesis
  readonly settings: unknown
  readonly blocks: readonly Uint8Array[]
  /** The height that the first `count` handoffs lead to. */
  heightAfter(count: number): bigint
  /** The first `count` handoffs, oldest first, as a node's query pages them. */
  serve(count: number): Uint8Array[]
}

/** Simulates two validators that admit and remove a third until there are `total` handoffs. */
export async function churningChain(total: number): Promise<Churn> {
  const seed = randomBytes(4).readUInt32LE()
  // A start in the past lets a real node take the blocks.
  const plan = { stakes: [1n, 1n, 0n], startMs: Date.now() - 86_400_000, settings: { seats: 2 } }
  const network = await admission.devnet({ ...plan, seed: randomBytes(32) })
  const net = await simulate(admission, { network, nodes: 3, seed })
  const heights: number[] = []
  while (heights.length < total) {
    const admits = heights.length % 2 === 0
    if (admits) net.command(2, 'admission_request')
    for (const node of [0, 1]) {
      if (admits) net.command(node, 'admission_approve', { candidate: '$node:2' })
      else net.command(node, 'admission_remove', { validator: '$node:2' })
    }
    net.run(3 * net.engine.blockMs)
    heights.push((net.query(0, 'admission_status') as ChainStatus).lastHandoff)
  }
  return {
    genesis: net.engine.genesis.state.genesis,
    settings: net.config,
    blocks: net.exportChain(0),
    heightAfter: (count) => BigInt(present(heights[count - 1]) + 1),
    serve(count) {
      const handoffs: string[] = []
      for (let height = heights[count - 1] ?? null; height !== null; ) {
        const page = net.query(0, 'admission_handoffs', { height }) as {
          handoffs: string[]
          next: number | null
        }
        handoffs.push(...page.handoffs)
        height = page.next
      }
      return handoffs.reverse().map((hex) => Buffer.from(hex, 'hex'))
    },
  }
}
