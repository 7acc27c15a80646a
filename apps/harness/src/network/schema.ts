import { settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'

/** The most nodes that one network file lists. */
const maxPeers = 256

function described<S extends v.GenericSchema>(
  schema: S,
  text: string,
): v.GenericSchema<v.InferInput<S>, v.InferOutput<S>> {
  return v.pipe(schema as v.GenericSchema, v.description(text))
}

const text = v.pipe(v.string(), v.minLength(1), v.maxLength(1024))
const port = wholeNumber(1, 65_535)
const peerId = v.pipe(
  v.string(),
  v.regex(
    /^12D3KooW[1-9A-HJ-NP-Za-km-z]{44}$/,
    'expected an Ed25519 peer id: 52 characters that start 12D3KooW',
  ),
)

const peer = settingsObject({
  id: described(peerId, "The node's libp2p peer id."),
  host: described(
    v.pipe(
      v.string(),
      v.regex(
        /^([\w.-]+|[\da-fA-F]*:[\da-fA-F.]*:[\da-fA-F:.]*)$/,
        'expected an IP address or host name, with no port',
      ),
    ),
    'Where other nodes reach it: an IP address or host name.',
  ),
  port: described(port, 'Its TCP port for other nodes.'),
  rpcPort: described(port, 'Its HTTP port for JSON-RPC and metrics.'),
})

const limits = settingsObject({
  rollbackBlocks: v.optional(
    described(wholeNumber(1, 1_000_000), 'The most blocks that a reorg may replace.'),
  ),
  peerMessagesPerSecond: v.optional(described(wholeNumber(10), 'A peer that keeps sending more is dropped.')),
  peerBytesPerSecond: v.optional(
    described(wholeNumber(2 ** 21), 'A peer that keeps sending more is dropped.'),
  ),
})

/** A network file. `network.schema.json` is generated from it. */
export const networkSchema = settingsObject({
  $schema: v.optional(v.string()),
  version: described(v.literal(1), 'The version of this format.'),
  name: described(text, 'A label for logs and status.'),
  engine: described(
    text,
    'clique, leios, fa-sortition, admission, or a module that exports an EngineFactory.',
  ),
  application: v.optional(
    described(text, 'A module that exports an Application. The default is an ordered log.'),
  ),
  genesis: v.optional(
    described(
      v.pipe(
        v.string('expected a block id in hex, in quotes'),
        v.regex(/^0[xX][\da-fA-F]{2,128}$/, 'expected a block id in hex, starting 0x'),
      ),
      'The id of the genesis block that the settings must give.',
    ),
  ),
  settings: described(
    v.record(v.string(), v.unknown()),
    "The engine's settings and genesis state. The engine validates them.",
  ),
  peers: described(
    v.pipe(v.array(peer), v.maxLength(maxPeers)),
    'The nodes to dial. A node is known by its index in this list.',
  ),
  allow: v.optional(
    described(
      v.pipe(v.array(peerId), v.maxLength(maxPeers)),
      'If present, only the peers and these further ids may connect.',
    ),
  ),
  limits: v.optional(limits),
})

export type NetworkFile = v.InferOutput<typeof networkSchema>
export type PeerListing = NetworkFile['peers'][number]
