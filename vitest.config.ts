import { defineConfig } from 'vitest/config'

const tests = ['{packages,apps,examples}/*/test/**', 'scripts/test'].map((folder) => `${folder}/*.test.ts`)
const vectors = '{packages,apps}/*/test/**/*.vectors.test.ts'
/** These start several nodes, which keep real time and would miss their slots beside other tests. */
const network = ['apps/harness/test/network/*.test.ts', 'apps/harness/test/*/{live,node}.test.ts']

export default defineConfig({
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One group runs at a time. The default number of workers would leave one of two cores idle.
    projects: [
      { name: 'unit', include: tests, exclude: [vectors, ...network], maxWorkers: '100%' },
      { name: 'network', include: network, exclude: [vectors], maxWorkers: 1 },
      { name: 'vectors', include: [vectors], maxWorkers: '100%' },
    ].map((test, groupOrder) => ({ extends: true, test: { ...test, sequence: { groupOrder } } })),
  },
})
