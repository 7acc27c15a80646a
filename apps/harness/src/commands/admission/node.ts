// The commands that ask or tell one running node.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ChainStatus, ReplicaStatus } from '@quorate/admission'
import { QuorateError } from '@quorate/engine-api/basics'
import { formatTable, printResult } from '../../cli/output.js'
import { readSecret } from '../../network/secrets.js'
import { callNode } from '../../node/rpc/client.js'

interface Options {
  readonly json?: boolean
}

const pollMs = 200

export function chainStatus(address: string): Promise<ChainStatus> {
  return callNode(address, 'admission_status')
}

function replicaStatus(address: string): Promise<ReplicaStatus> {
  return callNode(address, 'admission_replica')
}

async function command(address: string, method: string, params: object, tokenPath: string): Promise<void> {
  await callNode(address, method, params, { token: readSecret(tokenPath) }).catch((error: QuorateError) => {
    if (error.code !== 'token-required') throw error
    throw new QuorateError(error.code, `${tokenPath} is not the token of the node at ${address}`)
  })
}

/** Asks until the answer is yes, or throws once `limitMs` have passed. */
export async function poll(what: string, limitMs: number, ask: () => Promise<boolean>): Promise<void> {
  const deadlineMs = Date.now() + limitMs
  while (!(await ask())) {
    if (Date.now() > deadlineMs) throw new QuorateError('timed-out', `gave up waiting until ${what}`)
    await sleep(pollMs)
  }
}

function holdLine({ hold, journalReleased }: ReplicaStatus): string {
  if (!hold) return 'hold: none'
  const state = journalReleased ? 'held, with its journal released,' : 'to be held'
  return `hold: ${state} at height ${hold.height}, until a certificate comes or ${new Date(hold.deadlineMs).toISOString()}`
}

export async function status(address: string, options: Options): Promise<void> {
  const [chain, replica] = await Promise.all([chainStatus(address), replicaStatus(address)])
  const rows = chain.roster.map(({ id, weight, seated, admittedAt }) => [
    id,
    weight,
    admittedAt,
    `${seated ? 'seated' : 'standby'}${id === replica.validator ? ' (this node)' : ''}`,
  ])
  printResult(options, { ...chain, replica }, () => [
    `genesis: ${chain.genesis}`,
    `final height: ${chain.height}`,
    `head: ${chain.head}`,
    holdLine(replica),
    `quorum: ${chain.quorum} of ${chain.total}`,
    '',
    ...formatTable([['Validator', 'Weight', 'Admitted', 'State'], ...rows]),
  ])
}

export async function hold(
  height: number,
  address: string,
  options: Options & { readonly token: string; readonly for: string; readonly wait?: boolean },
): Promise<void> {
  const { parseDuration } = await import('@quorate/engine-api/simulator')
  const forMs = parseDuration(options.for)
  await command(address, 'admission_hold', { height, forMs }, options.token)
  let replica = await replicaStatus(address)
  if (options.wait) {
    await poll('the node is held', forMs + 10 * pollMs, async () => {
      replica = await replicaStatus(address)
      return replica.journalReleased || replica.hold?.height !== height
    })
  }
  const missed = replica.hold?.height !== height
  if (missed) process.exitCode = 1
  const advice = 'Choose a later height or a longer --for, and hold more than a third of the power there.'
  printResult(options, { ...replica, ...(missed && { code: 'height-missed' }) }, () => [
    missed
      ? `The hold ended early, and the node is at height ${replica.height}. ${advice}`
      : holdLine(replica),
  ])
}

export async function resume(address: string, options: Options & { readonly token: string }): Promise<void> {
  await command(address, 'admission_resume', {}, options.token)
  const replica = await replicaStatus(address)
  printResult(options, replica, () => [holdLine(replica)])
}
