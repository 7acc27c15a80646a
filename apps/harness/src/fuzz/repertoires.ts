/** An operator's command for the fuzzer to give. */
export interface Order {
  readonly method: string
  /** `$candidate` stands for the node that has keys but no stake. */
  readonly params?: unknown
  /** One validator, each of them, or the candidate. */
  readonly by: 'one' | 'all' | 'candidate'
}

/** Orders that are given together. */
type Errand = readonly Order[]

/** What makes small, short networks of one engine reach all of its paths. Faults need none of this. */
export interface Repertoire {
  /** Each seed takes one of these. */
  readonly settings: readonly Readonly<Record<string, unknown>>[]
  /** None of them may leave the faulty nodes with more weight than before. */
  readonly errands: readonly Errand[]
}

const poolErrands: readonly Errand[] = [
  [{ method: 'key_rotate', by: 'one' }],
  [{ method: 'key_renew', by: 'one' }],
  [{ method: 'key_drop', by: 'one' }],
  [{ method: 'pool_register', params: { stake: '500' }, by: 'candidate' }],
]

const repertoires: ReadonlyMap<string, Repertoire> = new Map<string, Repertoire>([
  [
    'clique',
    {
      settings: [{}, { epoch: 7 }],
      errands: [[{ method: 'clique_propose', params: ['$candidate', true], by: 'all' }]],
    },
  ],
  [
    'leios',
    {
      // Ranking blocks so small that a light load needs endorser blocks.
      settings: [{ maxBlockBytes: 400 }, { maxBlockBytes: 400, profile: 'blueprint', quorum: '3/5' }],
      errands: poolErrands,
    },
  ],
  [
    'fa-sortition',
    {
      // Ten pools are too few for a lottery that is safe against the default threat.
      settings: [{}, { quorum: '2/3', adversary: '1/100', failureProbability: '1/10' }],
      errands: poolErrands,
    },
  ],
  [
    'admission',
    {
      settings: [{}],
      errands: [
        [
          { method: 'admission_request', by: 'candidate' },
          { method: 'admission_approve', params: { candidate: '$candidate' }, by: 'all' },
        ],
      ],
    },
  ],
])

/** An engine that is not listed is fuzzed with its devnet's settings and no commands. */
export function repertoireOf(engine: string): Repertoire {
  return repertoires.get(engine) ?? { settings: [{}], errands: [] }
}
