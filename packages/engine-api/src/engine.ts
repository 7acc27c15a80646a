import type { Check, Crypto, Id, Verdict } from './basics/index.js'
import type { Chain, Entry, Header, Payload, Types } from './chain/model.js'
import type { Replica } from './replica.js'

/** A decoded message of an engine. */
export type Wire<T extends Types> =
  | { readonly kind: 'block'; readonly header: Header; readonly block: T['block'] }
  /** A vote, proposal, certificate or approval. */
  | { readonly kind: 'note'; readonly note: T['note'] }
  /** A payload named by its hash, and fetched only by those who need it. */
  | { readonly kind: 'blob'; readonly id: Id; readonly payload: Payload }

/** What a replica starts from. */
export interface StartOptions<T extends Types> {
  /** Without keys the replica only follows. */
  readonly keys?: T['keys']
  /** The replica's only source of randomness. */
  readonly seed: Uint8Array
  /** Its `save` records from before a restart. */
  readonly saved: ReadonlyMap<string, Uint8Array>
  /** What it sent under its latest duties before a restart, oldest first. The node sends these again. */
  readonly sent: readonly Uint8Array[]
}

/** The rules of one network. Every method is synchronous, reads no clock and does no I/O. */
export interface ConsensusEngine<T extends Types = Types> {
  readonly genesis: Entry<T>
  /** The back end in use. */
  readonly crypto: Crypto
  /** The mean time between blocks on a healthy network. */
  readonly blockMs: number
  /** The weight, boosts included, under which a block that is not `final` counts as settled. */
  readonly settlementWeight: bigint
  /** Needs no chain, so it runs on any thread. Hashing and signer recovery happen here. Never throws. */
  decode(bytes: Uint8Array): Verdict<Wire<T>>
  /** The whole validity rule. Never changes `parent`, and never lets time run backwards. */
  apply(parent: Entry<T>, block: T['block']): Verdict<Entry<T>>
  /** Cheap checks on a note. Returns it with its seat and weight filled in. */
  screen(note: T['note'], chain: Chain<T>, nowMs: number): Verdict<T['note']>
  /** One answer per check, the same however the checks are grouped. */
  verify(checks: readonly Check[]): readonly boolean[]
  /** Asked only at equal weight. False keeps the current head. */
  breakTie(candidate: Entry<T>, head: Entry<T>): boolean
  /** Everything that `apply` needs of an entry. The payload may be left out. */
  snapshot(entry: Entry<T>): Uint8Array
  restore(snapshot: Uint8Array): Verdict<Entry<T>>
  /** The `author` of the blocks that these keys sign. Throws if they are not keys of this engine. */
  identify(keys: T['keys']): Id
  start(options: StartOptions<T>): Replica<T>
  /** Reads an operator's command from JSON. Throws `unknown-method` or `bad-params`. */
  parseCommand(method: string, params: unknown): T['command']
  /** Answers a read-only question in JSON. Throws `unknown-method` or `bad-params`. */
  query(method: string, params: unknown, chain: Chain<T>): unknown
  /** A message in JSON, for traces and reports. `kind` is a short noun such as `vote`. */
  describe(wire: Wire<T>): { readonly kind: string; readonly fields: unknown }
}

/** What an engine promises. */
export interface Traits {
  /** Whether blocks become `final`, rather than ever less likely to be replaced. */
  readonly finality: boolean
  readonly maxValidators?: number
  /** It is safe and live while the faulty share is below this fraction: numerator, denominator. */
  readonly tolerates: readonly [number, number]
  /** True if every validator counts the same, whatever its stake. */
  readonly unweighted?: boolean
}

/** The shape of a new network. */
export interface DevnetOptions {
  /** Every key derives from it. */
  readonly seed: Uint8Array
  /** True if the seed is no secret, as in a simulation. Signing need then not take constant time. */
  readonly publicSeed?: boolean
  /** One per key. A key with no stake is left out of genesis, as a candidate that can join later. */
  readonly stakes: readonly bigint[]
  /** The time of genesis. */
  readonly startMs: number
  /** The wanted time between blocks. Other periods scale with it. */
  readonly blockMs?: number
  /** The wanted number of seats. An engine with no committee, or none that is safe so small, ignores it. */
  readonly committeeSize?: number
  /** Replaces top-level settings of the result. Unknown ones are refused. */
  readonly settings?: Readonly<Record<string, unknown>>
  readonly crypto?: Crypto
}

/** A new network. Settings and keys are JSON. */
export interface Devnet<T extends Types> {
  readonly config: unknown
  /** One per stake. */
  readonly keys: readonly T['keys'][]
  /** Public files that the engine's offline tools read, by name. */
  readonly files?: Readonly<Record<string, Uint8Array>>
  /** What the operator should know of the choices made, in sentences. */
  readonly remarks?: readonly string[]
}

/** How an engine keeps keys in a file, where its ecosystem has a format of its own. The default is JSON. */
export interface KeyFile<T extends Types> {
  /** Without the dot. */
  readonly extension: string
  write(keys: T['keys']): Uint8Array
  /** Calls `password` only for an encrypted file. */
  read(file: Uint8Array, password: () => Promise<Uint8Array>): Promise<T['keys']>
}

/** What an engine's package exports, and all that a host knows of it. */
export interface EngineFactory<T extends Types = Types> {
  readonly name: string
  readonly traits: Traits
  readonly keyFile?: KeyFile<T>
  /**
   * Validates the settings and loads the back end, which the host chooses and a network file cannot.
   * With no choice it is `fast` where that loads, else `portable`. An engine with no `modelled` back end
   * takes that as no choice.
   */
  create(config: unknown, options?: { readonly crypto?: Crypto }): Promise<ConsensusEngine<T>>
  devnet(options: DevnetOptions): Promise<Devnet<T>>
}
