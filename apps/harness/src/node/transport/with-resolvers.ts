/** libp2p uses `Promise.withResolvers`, which Node.js has only from version 22. */
export function provideWithResolvers(): void {
  if ('withResolvers' in Promise) return
  Object.defineProperty(Promise, 'withResolvers', {
    configurable: true,
    writable: true,
    value() {
      const settlers = {}
      const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }))
      return { promise, ...settlers }
    },
  })
}
