/** Makes `derive` run once for each object. Its result is kept for as long as the object lives. */
export function oncePer<K extends object, V extends NonNullable<unknown>>(
  derive: (key: K) => V,
): (key: K) => V {
  const derived = new WeakMap<K, V>()
  return (key) => {
    let value = derived.get(key)
    if (value === undefined) {
      value = derive(key)
      derived.set(key, value)
    }
    return value
  }
}
