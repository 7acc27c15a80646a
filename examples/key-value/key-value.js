// A key-value store as a Quorate application. A transaction's body is the text `key=value`, and `key=`
// deletes. Anyone may write any key: a real application would put a signature in the body.

const bucketCount = 256

/** @typedef {readonly ReadonlyMap<string, string>[]} State */

/** @param {Uint8Array} body */
function readWrite(body) {
  const [, key, value = ''] = /^([\w./-]{1,64})=(.{0,1024})$/s.exec(new TextDecoder().decode(body)) ?? []
  return key === undefined ? undefined : { key, value }
}

/** @param {string} key */
function bucketOf(key) {
  return [...key].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % bucketCount, 0)
}

/** @param {import('@quorate/engine-api').Transaction} transaction */
function isWrite({ body }) {
  return readWrite(body) !== undefined
}

/** @type {import('@quorate/engine-api').Application<State>} */
export const keyValue = {
  genesis: Array.from({ length: bucketCount }, () => new Map()),
  admits: isWrite,
  build: (_state, { transactions }) => ({ transactions: transactions.filter(isWrite) }),
  validate: (_state, { transactions }) => transactions.every(isWrite),

  // Each fork has its own state, so a block copies the buckets that it changes and shares the rest.
  apply(state, { transactions }) {
    /** @type {Map<number, Map<string, string>>} */
    const changed = new Map()
    for (const { key, value } of transactions.flatMap(({ body }) => readWrite(body) ?? [])) {
      const index = bucketOf(key)
      const bucket = changed.get(index) ?? new Map(state[index])
      changed.set(index, bucket)
      if (value === '') bucket.delete(key)
      else bucket.set(key, value)
    }
    return changed.size === 0 ? state : state.map((bucket, index) => changed.get(index) ?? bucket)
  },

  snapshot: (state) => new TextEncoder().encode(JSON.stringify(state.map((bucket) => [...bucket]))),
  restore(snapshot) {
    /** @type {[string, string][][]} */
    const buckets = JSON.parse(new TextDecoder().decode(snapshot))
    return buckets.map((entries) => new Map(entries))
  },

  query(state, method, params) {
    if (method !== 'kv_get') return undefined
    const key = String(Object(params).key)
    return { value: state[bucketOf(key)]?.get(key) ?? null }
  },
}
