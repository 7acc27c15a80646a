import type { ConsensusEngine, Entry } from '@quorate/engine-api'
import {
  assert,
  type Crypto,
  type Id,
  QuorateError,
  type Refusal,
  toId,
  unwrap,
} from '@quorate/engine-api/basics'
import { headerOf, noPayload } from '../block/block.js'
import { createEngine } from '../engine/engine.js'
import type { CliqueTypes } from '../engine/types.js'
import { listedSigners } from '../header/extra-data.js'
import { encodeHeader, type HeaderFields, parseHeader } from '../header/header.js'
import type { SealedHeader } from '../header/seal.js'
import {
  type CliqueConfig,
  type CliqueOptions,
  checkpointBefore,
  isCheckpoint,
  resolveConfig,
} from '../rules/config.js'
import { checkNotFuture } from '../rules/format.js'
import type { Snapshot } from '../rules/snapshot.js'
import { hasMerged } from '../rules/verify.js'
import { type Violation, violation } from '../rules/violation.js'
import { Activity } from './activity.js'
import { Branches, maxForkDepth } from './branches.js'
import { explain, explainGenesis, explainHash } from './causes.js'
import { noticesOf } from './notices.js'
import { type Arrival, Orphans } from './orphans.js'
import { type AuditedChain, type BadHeader, openVotesOf } from './report.js'

/** How to audit. */
export interface AuditOptions extends CliqueOptions {
  readonly crypto?: Crypto
  /** Headers dated later are refused. */
  readonly nowMs?: number
  /** How far below the head a side branch may start: 60,000 blocks by default. */
  readonly forkDepth?: number
}

/** What the caller knows of a header beyond its bytes. */
export interface Provenance {
  /** Its place in the input, for the report. */
  readonly origin?: string
  /** The hash that its source gave it. */
  readonly statedHash?: Id
  /** What was found wrong with its body. */
  readonly bodyRefusal?: Refusal
}

const otherChain = 'it belongs to a chain with another genesis'

function requireCheckpoint(config: CliqueConfig, { number, extraData }: HeaderFields): void {
  if (!isCheckpoint(config, number)) {
    const checkpoint = checkpointBefore(config, number)
    throw new QuorateError(
      'not-a-checkpoint',
      `block ${number} is not a checkpoint, so its signers are unknown. Start at block ${checkpoint} or ${checkpoint + config.epoch}. Recent sealers are unknown for the first blocks after a trusted start`,
    )
  }
  // A real checkpoint lists at least its own sealer.
  if (number > 0 && listedSigners(extraData).length === 0) {
    throw new QuorateError(
      'not-a-checkpoint',
      `block ${number} lists no signer, so it is not a checkpoint and the chain's epoch is not ${config.epoch}`,
    )
  }
}

/** Checks a stream of headers with the engine's own `apply`, and follows the heaviest branch among them. */
export class Auditor {
  /** The settings of an engine with the same rules and start, such as one that decodes on another thread. */
  readonly settings: unknown
  readonly #config: CliqueConfig
  readonly #nowMs: number | undefined
  readonly #engine: ConsensusEngine<CliqueTypes>
  readonly #branches: Branches
  readonly #buried: Activity
  readonly #orphans = new Orphans()
  readonly #counts = { accepted: 0, repeated: 0 }
  #startSeen = false
  /** Whether the first proof-of-stake block has come, on a parent that ended Clique. */
  #merged = false
  #error: BadHeader | undefined

  private constructor(
    engine: ConsensusEngine<CliqueTypes>,
    settings: unknown,
    config: CliqueConfig,
    options: AuditOptions,
  ) {
    this.settings = settings
    this.#config = config
    this.#nowMs = options.nowMs
    this.#engine = engine
    this.#branches = new Branches(engine, options.forkDepth ?? maxForkDepth)
    this.#buried = new Activity(engine.genesis.state.signers)
  }

  /** Starts from a genesis or a trusted checkpoint, as a header or a block. Throws if it is neither. */
  static async start(first: Uint8Array, options: AuditOptions): Promise<Auditor> {
    const { crypto, nowMs: _nowMs, forkDepth: _forkDepth, ...rules } = options
    const config = resolveConfig(rules)
    const header = headerOf(first)
    const fields = unwrap(parseHeader(header))
    requireCheckpoint(config, fields)
    const settings = {
      ...config,
      terminalTotalDifficulty: config.terminalTotalDifficulty?.toString(),
      checkpoint: toId(header),
    }
    const engine = await createEngine(settings, { crypto, headersOnly: true }).catch(
      (error: QuorateError) => {
        throw new QuorateError(error.code, error.message.replace(/^checkpoint:/, `block ${fields.number}:`), {
          cause: error,
        })
      },
    )
    return new Auditor(engine, settings, config, options)
  }

  /** The back end in use. */
  get crypto(): Crypto {
    return this.#engine.crypto
  }

  /** The heaviest valid block so far. */
  get head(): Snapshot {
    return this.#branches.head.state
  }

  /** A header's hash and sealer, by the engine's `decode`. Throws if the bytes are no header. */
  decode(bytes: Uint8Array): SealedHeader {
    const wire = unwrap(this.#engine.decode(bytes))
    assert(wire.kind === 'block', 'Clique has only blocks')
    return wire.block.header
  }

  /** Takes a header of any branch, in nearly any order. False once the audit is over and needs no more. */
  add(header: SealedHeader, { origin, statedHash, bodyRefusal }: Provenance = {}): boolean {
    if (this.#over) return false
    const { hash, fields } = header
    if (statedHash !== undefined && statedHash !== hash) {
      const explanation = explainHash(
        { header, altered: (changes) => this.#alter(header, changes) },
        statedHash,
      )
      this.#fail(
        { header, origin },
        violation('hash-mismatch', 'hash', statedHash, hash),
        undefined,
        explanation,
      )
    } else if (bodyRefusal) this.#fail({ header, origin }, bodyRefusal)
    else if (!this.#startSeen && hash === this.#engine.genesis.header.id) this.#startSeen = true
    else if (this.#branches.has(fields.number, hash) || this.#orphans.has(hash)) this.#counts.repeated++
    else this.#attach({ header, origin })
    return !this.#over
  }

  /** The snapshot after a block of the heaviest chain, if it is within `forkDepth` of the head. */
  snapshotAt(number: number): Snapshot | undefined {
    return this.#ancestor(number)?.state
  }

  /** Call it once the input has ended: a header whose parent never came is then an error. */
  finish(): AuditedChain {
    if (!this.#over) this.#failOrphan()
    const { head } = this
    const start = this.#engine.genesis.state
    const trail = this.#branches.path().map(({ record }) => record)
    const activity = this.#buried.extended(trail)
    const [startNumber, headNumber] = [start.header.fields.number, head.header.fields.number]
    const report = {
      valid: !this.#error,
      startNumber,
      startHash: start.header.hash,
      headNumber,
      headHash: head.header.hash,
      totalDifficulty: head.totalDifficulty,
      signers: head.signers,
      outOfTurn: activity.outOfTurn,
      sideBlocks: this.#counts.accepted - (headNumber - startNumber),
      repeatedBlocks: this.#counts.repeated,
      startSigners: start.signers,
      signerHistory: activity.changes,
      openVotes: openVotesOf(this.#config, head),
      activity: activity.signers,
      notices: noticesOf(this.#config, start, head, activity),
      ...(this.#error && { error: this.#error }),
    }
    return { config: this.#config, report, head, trail }
  }

  get #over(): boolean {
    return this.#merged || this.#error !== undefined
  }

  #ancestor(number: number): Entry<CliqueTypes> | undefined {
    const link = this.#branches.path()[number - this.#branches.floor]
    return link && this.#branches.entry(link.record.hash)
  }

  #attach(first: Arrival): void {
    const ready = [first]
    for (let next = ready.pop(); next && !this.#error; next = ready.pop()) {
      const { header } = next
      const parent = this.#branches.entry(header.fields.parentHash)
      if (!parent) this.#park(next)
      else if (this.#apply(parent, next))
        for (const child of this.#orphans.release(header.hash)) ready.push(child)
    }
    for (const record of this.#branches.bury()) this.#buried.add(record)
  }

  #apply(parent: Entry<CliqueTypes>, arrival: Arrival): boolean {
    const { header } = arrival
    if (header.fields.difficulty === 0n && hasMerged(this.#config, parent.state)) {
      this.#merged = true
      return false
    }
    const future = this.#nowMs === undefined ? undefined : checkNotFuture(header.fields, this.#nowMs)
    const verdict = future ?? this.#engine.apply(parent, { header, payload: noPayload })
    if (verdict.ok) {
      this.#branches.insert(parent, verdict.value)
      this.#counts.accepted++
    } else this.#fail(arrival, verdict, parent.state)
    return verdict.ok
  }

  #park(orphan: Arrival): void {
    const { hash, fields } = orphan.header
    const start = this.#engine.genesis.header
    const { floor } = this.#branches
    if (fields.number === 0 && start.height === 0n) {
      const refusal = violation('genesis-mismatch', 'hash of block 0', start.id, hash, otherChain)
      this.#fail(orphan, refusal, undefined, explainGenesis(this.#engine.genesis.state.header, orphan.header))
    } else if (fields.number === 1 && start.height === 0n && !this.#startSeen) {
      this.#fail(orphan, violation('genesis-mismatch', 'parentHash', start.id, fields.parentHash, otherChain))
    } else if (fields.number <= start.height) {
      throw new QuorateError(
        'before-start',
        `block ${fields.number} (${hash}) does not come after checkpoint ${start.height} (${start.id}), where the audit began; start at an earlier checkpoint`,
      )
    } else if (fields.number <= floor) {
      throw new QuorateError(
        'fork-too-deep',
        `block ${fields.number} (${hash}) branches off below block ${floor}, the oldest that is held; audit that branch by itself`,
      )
    } else {
      this.#orphans.add(orphan)
      if (this.#orphans.overflowing) this.#failOrphan()
    }
  }

  /** The lowest orphan is judged against the nearest block, so that the rules refuse it in their own order. */
  #failOrphan(): void {
    const lowest = this.#orphans.lowest()
    if (lowest) this.#apply(this.#ancestor(lowest.header.fields.number - 1) ?? this.#branches.head, lowest)
  }

  #alter({ fields }: SealedHeader, changes: Partial<HeaderFields>): SealedHeader {
    return this.decode(encodeHeader({ ...fields, ...changes }))
  }

  #fail(
    { header, origin }: Arrival,
    refusal: Refusal & Partial<Violation>,
    parent?: Snapshot,
    explanation: string[] = [],
  ): void {
    const { code, detail, expected, actual } = refusal
    if (parent) {
      const { changes } = this.#buried.extended(
        this.#branches.path(parent.header.hash).map(({ record }) => record),
      )
      explanation.push(
        ...explain(code, {
          config: this.#config,
          parent,
          header,
          changes,
          altered: (fields) => this.#alter(header, fields),
        }),
      )
    }
    this.#error = {
      number: header.fields.number,
      hash: header.hash,
      code,
      detail,
      expected,
      actual,
      explanation,
      origin,
    }
  }
}
