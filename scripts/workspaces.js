import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/**
 * @typedef {object} Manifest
 * @property {string} name
 * @property {Record<string, unknown>} [exports]
 * @property {Record<string, string>} [dependencies]
 * @property {Record<string, string>} [optionalDependencies]
 * @property {Record<string, string>} [peerDependencies]
 *
 * @typedef {object} Workspace
 * @property {string} name
 * @property {string} path From the root of the checkout, with forward slashes.
 * @property {string} folder The same, joined to the root.
 * @property {Manifest} manifest
 * @property {string[]} siblings The packages of this repository that get installed with it.
 */

/** The start of every package's name. */
export const scope = '@quorate/'

/**
 * Every package of a checkout.
 *
 * @param {string} root
 * @returns {Workspace[]}
 */
export function readWorkspaces(root) {
  return ['packages', 'apps']
    .flatMap((parent) => readdirSync(join(root, parent)).map((name) => `${parent}/${name}`))
    .filter((path) => existsSync(join(root, path, 'package.json')))
    .map((path) => {
      const folder = join(root, path)
      /** @type {Manifest} */
      const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
      const needs = {
        ...manifest.dependencies,
        ...manifest.optionalDependencies,
        ...manifest.peerDependencies,
      }
      const siblings = Object.keys(needs).filter((name) => name.startsWith(scope))
      return { name: manifest.name, path, folder, manifest, siblings }
    })
}
