// A worker thread that is given the checks of some certificates, and says of each whether all of them hold.
import { parentPort, workerData } from 'node:worker_threads'
import { loadBls } from '@quorate/praos/bls'

const bls = await loadBls()
parentPort.postMessage(workerData.map((checks) => bls.verify(checks).every(Boolean)))
