import { run, writeFiles } from './shell.js'
import type { Tarball } from './tarballs.js'

/** Makes a project with these dependencies and installs them. `overrides` stand in for the registry. */
export function install(
  folder: string,
  manifest: Readonly<Partial<Record<'dependencies' | 'overrides', Readonly<Record<string, string>>>>>,
  ...words: string[]
): void {
  writeFiles(folder, { 'package.json': JSON.stringify({ private: true, type: 'module', ...manifest }) })
  run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error', ...words)
}

/** Tarballs as a manifest lists them. */
export function listed(tarballs: readonly Tarball[]): Record<string, string> {
  return Object.fromEntries(tarballs.map(({ name, file }) => [name, `file:${file}`]))
}

/** Installs one package so that the project can import nothing else, not even what that package depends on. */
export function installAlone(folder: string, tarball: Tarball, all: readonly Tarball[]): void {
  const overrides = listed(all.filter((other) => other !== tarball))
  install(folder, { dependencies: listed([tarball]), overrides }, '--install-strategy=shallow')
}
