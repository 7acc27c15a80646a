// The least that a process must do for some BLS operations: start the libraries and call them, with no checks.
// Arguments: how many keys to derive, messages to sign, and distinct messages to verify.
const [keys = 0, signatures = 0, messages = 0] = process.argv.slice(2).map(Number)
const secret = 2n ** 254n - 3n

if (keys + signatures > 0) {
  const { G1, G2 } = (await import('@noble/curves/bls12-381.js')).bls12_381
  for (let key = 0; key < keys; key++)
    G2.Point.fromAffine(G2.Point.BASE.toAffine()).multiply(secret).toBytes()
  for (let index = 0; index < signatures; index++)
    G1.hashToCurve(Uint8Array.of(index)).multiply(secret).toBytes()
}
if (messages > 0) {
  await import('@chainsafe/blst')
  const { default: mcl } = await import('mcl-wasm')
  await mcl.init(mcl.BLS12_381)
  const key = mcl.hashAndMapToG2('key')
  const loops = Array.from({ length: messages }, (_, index) =>
    mcl.millerLoop(mcl.hashAndMapToG1(`${index}`), key),
  )
  mcl.finalExp(loops.reduce((product, loop) => mcl.mul(product, loop)))
}
