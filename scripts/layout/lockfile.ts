interface Locked {
  readonly link?: boolean
  readonly resolved?: string
  readonly optionalDependencies?: Readonly<Record<string, string>>
}

/** What in `package-lock.json` would break an install elsewhere than where it was written. */
export function lockfileFaults(text: string): string[] {
  const packages: Record<string, Locked> = JSON.parse(text).packages
  const listed = new Set(Object.keys(packages).map((path) => path.split('node_modules/').at(-1)))
  const faults: string[] = []
  for (const [path, { link, resolved, optionalDependencies = {} }] of Object.entries(packages)) {
    if (resolved && !link) faults.push(`${path} names the address it came from`)
    // A git install bundles each workspace under the root's node_modules, where it would get the root's version.
    if (/^(packages|apps)\/.*\/node_modules\//.test(path)) {
      faults.push(
        `${path} is not hoisted: install that version at the root, then drop it from the root's package.json`,
      )
    }
    for (const name of Object.keys(optionalDependencies)) {
      if (!listed.has(name)) faults.push(`${path} lacks its optional dependency ${name}`)
    }
  }
  return faults.map((fault) => `package-lock.json: ${fault}`)
}
