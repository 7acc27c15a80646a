// npm runs this after an install in the checkout, where there is nothing to do, and before it packs the checkout
// for another project (`npm install git+...`), which needs the command built.
import { realpathSync } from 'node:fs'

const project = process.env.npm_config_local_prefix ?? '.'
if (realpathSync(project) !== realpathSync('.')) await import('./set-up.js')
