/**
 * Resolves on SIGINT, SIGTERM or SIGHUP, or when the parent that forked this process is gone. A second
 * SIGINT ends the process at once.
 */
export function interruption(): Promise<string> {
  return new Promise((resolve) => {
    process.once('SIGINT', resolve).on('SIGTERM', resolve).on('SIGHUP', resolve)
    if (!process.send) return
    if (!process.connected) resolve('parent gone')
    process.once('disconnect', () => resolve('parent gone'))
    process.channel?.unref()
  })
}
