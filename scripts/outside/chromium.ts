import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const names = ['chromium', 'chromium-browser', 'google-chrome']

/** Starts the Chromium that `CHROMIUM` names, or else the first on the PATH, headless and with an empty profile. */
export function launchChromium(): Promise<Browser> {
  const folders = process.env.PATH?.split(delimiter) ?? []
  const executablePath =
    process.env.CHROMIUM ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  if (!executablePath)
    throw new Error(`none of ${names.join(', ')} is on the PATH: install one, or set CHROMIUM`)
  return chromium.launch({
    executablePath,
    // Chromium's sandbox cannot start as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  })
}
