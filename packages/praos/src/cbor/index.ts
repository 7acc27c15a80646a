export { encodeCbor, tagged } from './encode.js'
export { type CborKind, type CborReader, decodeCbor } from './reader.js'
