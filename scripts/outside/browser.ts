import assert from 'node:assert/strict'
import { type EngineFactory, type Id, present, verifyChain } from '@quorate/engine-api'
import { simulate } from '@quorate/engine-api/simulator'
import { preview } from 'vite'
import { bundlePage } from './bundle.js'
import { launchChromium } from './chromium.js'

interface Engine {
  readonly name: string
  /** The export that is its `EngineFactory`. */
  readonly factory: string
  readonly hasCertificates: boolean
}

/** The packages that must run in a browser. */
export const engines: readonly Engine[] = [
  { name: '@quorate/clique', factory: 'clique', hasCertificates: false },
  { name: '@quorate/leios-committee', factory: 'leios', hasCertificates: true },
  { name: '@quorate/fa-sortition', factory: 'faSortition', hasCertificates: true },
  { name: '@quorate/admission', factory: 'admission', hasCertificates: true },
]

interface Sample {
  readonly config: unknown
  readonly messages: readonly Uint8Array[]
}

/** What the page's script leaves for us to call. */
declare function verify(sample: Sample): Promise<{ crypto: string; valid: boolean; head: Id }>

const pageScript = ({ name, factory }: Engine): string => `
import { ${factory} } from '${name}'
import { verifyChain } from '@quorate/engine-api'

globalThis.verify = async ({ config, messages }) => {
  const engine = await ${factory}.create(config)
  const { valid, head } = await verifyChain(engine, messages)
  return { crypto: engine.crypto, valid, head: head.header.id }
}`

/** A short chain, made on Node.js with the fast back end. */
async function makeChain({ name, factory, hasCertificates }: Engine): Promise<Sample & { head: Id }> {
  const engine: EngineFactory = (await import(name))[factory]
  const net = await simulate(engine, { nodes: 4, seed: 7 })
  // Leios holds an election only when transactions overflow a ranking block.
  net.load(5, 2000).run('5m')
  const certified = net.elections().some(({ certificateBytes }) => certificateBytes !== undefined)
  assert.equal(certified, hasCertificates, 'whether the sample network made a certificate')
  const messages = net.exportChain(0)
  const { head, blocks } = await verifyChain(net.engine, messages)
  assert.notEqual(blocks, 0, 'the sample network made no block')
  return { config: net.config, messages, head: head.header.id }
}

/** The same chain with one bit of its last message changed. */
function damage({ config, messages }: Sample): Sample {
  const last = present(messages.at(-1))
  return { config, messages: messages.with(-1, last.with(-1, present(last.at(-1)) ^ 1)) }
}

/**
 * Bundles an engine in a folder from which its package resolves. In Chromium, the bundle must accept a chain with
 * all its headers and certificates, and refuse a damaged one. Returns the size of the bundle.
 */
export async function checkInBrowser(folder: string, engine: Engine): Promise<string> {
  const size = await bundlePage(folder, pageScript(engine))
  const { head, ...chain } = await makeChain(engine)
  const browser = await launchChromium()
  const server = await preview({ root: folder, configFile: false, preview: { host: '127.0.0.1', port: 0 } })
  try {
    const page = await browser.newPage()
    await page.goto(present(server.resolvedUrls?.local[0]))
    assert.deepEqual(await page.pageErrors(), [])
    const judge = (sample: Sample): ReturnType<typeof verify> =>
      page.evaluate((given) => verify(given), sample)
    assert.deepEqual(await judge(chain), { crypto: 'portable', valid: true, head })
    assert.equal((await judge(damage(chain))).valid, false, 'whether a damaged chain is valid')
    return size
  } finally {
    await browser.close()
    await server.close()
  }
}
