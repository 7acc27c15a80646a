import { defineConfig } from 'vitest/config'

const tests = '{packages,apps,examples}/*/test/**'
const vectors = `${tests}/*.vectors.test.ts`

export default defineConfig({
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'unit', include: [`${tests}/*.test.ts`], exclude: [vectors] } },
      { extends: true, test: { name: 'vectors', include: [vectors] } },
    ],
  },
})
