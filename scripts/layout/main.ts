import { layoutFaults } from './faults.js'

const faults = layoutFaults('.')
console.log(faults.join('\n') || 'The dependency table, the purity of packages and the lockfile all hold.')
if (faults.length > 0) process.exitCode = 1
