// Builds every package whose sources changed. Run it as `npm run build`, which puts turbo on the PATH.
import { runQuietly } from './quietly.js'

runQuietly('turbo run build --output-logs=errors-only', { TURBO_TELEMETRY_DISABLED: '1' })
