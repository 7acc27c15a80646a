/** How many seconds' worth may come at once, as it does after either side has stalled. */
const burstSeconds = 8

/** A token bucket. */
export class Allowance {
  readonly perSecond: number
  #left: number
  #refilledAtMs: number

  constructor(perSecond: number, nowMs: number) {
    this.perSecond = perSecond
    this.#left = perSecond * burstSeconds
    this.#refilledAtMs = nowMs
  }

  /** Spends an amount only if it is within the rate, so that a refusal costs nothing. */
  take(amount: number, nowMs: number): boolean {
    if (this.spend(amount, nowMs)) return true
    this.#left += amount
    return false
  }

  /** Spends an amount in any case, and says whether it was within the rate. */
  spend(amount: number, nowMs: number): boolean {
    const earned = ((nowMs - this.#refilledAtMs) * this.perSecond) / 1000
    this.#refilledAtMs = nowMs
    this.#left = Math.min(this.#left + earned, this.perSecond * burstSeconds) - amount
    return this.#left >= 0
  }
}
