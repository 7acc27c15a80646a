// npm accepts provenance only from a package that names the repository it was built in. The release workflow runs
// this just before it publishes, so that a fork or a move needs no edit.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { readWorkspaces } from './workspaces.js'

const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env
if (!server || !repository) throw new Error('Packages are published only by the release workflow')

for (const { path, folder, manifest } of readWorkspaces('.')) {
  const named = {
    ...manifest,
    repository: { type: 'git', url: `git+${server}/${repository}.git`, directory: path },
  }
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(named, null, 2)}\n`)
}
