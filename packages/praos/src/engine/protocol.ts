// What an engine adds to the Praos base, called its overlay. The base does everything else.
import type {
  Chain,
  DevnetOptions,
  Effect,
  Entry,
  Input,
  Payload,
  Step,
  Traits,
  Types,
} from '@quorate/engine-api'
import type { Check, Id, Verdict } from '@quorate/engine-api/basics'
import type * as v from 'valibot'
import type { Epoch } from '../ledger/epoch.js'
import type { Network } from '../ledger/network.js'
import type { PraosSettings } from '../ledger/settings.js'
import type { Ledger } from '../ledger/state.js'
import type { Pool } from '../stake/index.js'
import type { Block } from '../wire/block.js'
import type { Change } from '../wire/change.js'
import type { Command } from './commands.js'
import type { Member, PoolKeys } from './member.js'

/** An overlay's own types. */
export interface Parts {
  settings: object
  /** Its part of a block. */
  extension: unknown
  /** Its part of the state after a block. */
  state: unknown
  /** Of any kind but `change`. */
  note: { readonly kind: string }
}

/** The types of the engine that an overlay makes. */
export interface PraosTypes<P extends Parts> extends Types {
  block: Block<P['extension']>
  state: Ledger & { readonly overlay: P['state'] }
  note: Change | P['note']
  command: Command
  keys: PoolKeys
}

/** A block with the state after it. */
export type PraosEntry<P extends Parts> = Entry<PraosTypes<P>>

/** A node's view of the block tree. */
export type PraosChain<P extends Parts> = Chain<PraosTypes<P>>

/** The inputs that the base passes on. `wake` comes for the base's timer too. */
export type VoterInput<P extends Parts> =
  | Extract<Input<PraosTypes<P>>, { kind: 'wake' | 'block' | 'validated' }>
  | { readonly kind: 'note'; readonly note: P['note'] }

/** How a leader fills its block. `after` and `maxBytes`, by default `[maxBlockBytes]`, go to `build`. */
export interface Plan {
  readonly after?: Id
  readonly maxBytes?: readonly number[]
  /** `effects` are carried out before the block is sent. */
  seal(payloads: readonly Payload[]): {
    readonly extension: Uint8Array
    readonly payload: Payload
    readonly effects?: readonly Effect[]
  }
}

/** An overlay's part of a replica. The duty lanes `block`, `key` and `stake` are the base's. */
export interface Voter<P extends Parts> {
  step(input: VoterInput<P>, chain: PraosChain<P>, nowMs: number): Step
  /** Asked when this pool leads `slot`. */
  plan(parent: PraosEntry<P>, slot: number, chain: PraosChain<P>): Plan
  query?(method: string, params: unknown, chain: PraosChain<P>): unknown
}

/** What a voter starts from. */
export interface VoterOptions<P extends Parts> {
  /** Missing on a node that only follows. */
  readonly member?: Member
  readonly seed: Uint8Array
  readonly saved: ReadonlyMap<string, Uint8Array>
  /** The overlay's notes that were sent under a duty before a restart, oldest first. */
  readonly sent: readonly P['note'][]
  /** Whether this node has seen another block by the same issuer in the same slot. */
  equivocated(entry: PraosEntry<P>): boolean
}

/** An overlay's rules on one network. Each is the overlay's part of the `ConsensusEngine` method. */
export interface Rules<P extends Parts> {
  readonly genesisState: P['state']
  /** Must accept no bytes at all, which is what genesis has. */
  decodeExtension(bytes: Uint8Array): Verdict<P['extension']>
  /** Runs after the base's rules. `blob` replaces the block's own payload. */
  apply(
    parent: PraosEntry<P>,
    block: Block<P['extension']>,
    epoch: Epoch,
  ): Verdict<{ readonly state: P['state']; readonly blob?: Id }>
  /** Reads what was given to `frameNote`. */
  decodeNote(bytes: Uint8Array): Verdict<P['note']>
  screen(note: P['note'], chain: PraosChain<P>, nowMs: number): Verdict<P['note']>
  /** Given the base's checks too. By default `bls.verify`. */
  verify?(checks: readonly Check[]): readonly boolean[]
  encodeState(state: P['state']): Uint8Array
  decodeState(bytes: Uint8Array): P['state'] | undefined
  describeExtension(extension: P['extension']): object
  describeNote(note: P['note']): unknown
  readonly queries: Readonly<Record<string, (params: unknown, chain: PraosChain<P>) => unknown>>
  start(options: VoterOptions<P>): Voter<P>
}

/** What the base chose for a new network, for an overlay to scale its own periods by. */
export interface DevnetBase {
  readonly slotMs: number
  /** The inverse of the active slot coefficient. */
  readonly slotsPerBlock: number
  readonly epochSlots: number
  readonly nonceFreezeSlots: number
  readonly pools: readonly Pool[]
}

/** An engine, less what the base does for it. */
export interface Protocol<P extends Parts> {
  readonly name: string
  readonly traits: Traits
  /** `settingsObject({ ...praosSettings, ...its own })`. */
  readonly settings: v.GenericSchema<unknown, PraosSettings & P['settings']>
  /** The domain tag of proofs of possession, if it is not the IETF's. */
  possessionTag?(settings: P['settings']): string
  /** Its own settings for a new network, as JSON. They may replace the base's. */
  devnet(
    base: DevnetBase,
    options: DevnetOptions,
  ): { readonly settings: object; readonly remarks?: readonly string[] }
  /** May throw a `SettingsError`. */
  rules(network: Network<P['settings']>): Rules<P> | Promise<Rules<P>>
}
