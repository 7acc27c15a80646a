export {
  addFractions,
  ceilTimes,
  compareFractions,
  type Fraction,
  floorTimes,
  fraction,
  multiplyFractions,
  subtractFractions,
} from './fraction.js'
export { bitLength, divideUp, integerRoot } from './integer.js'
export {
  floorReal,
  type Interval,
  intervalOf,
  type Real,
  refine,
  scaleInterval,
} from './interval.js'
export { formatDecimal, formatFraction, formatPercent, parseFraction, type Rounding } from './notation.js'
export { exp, floorPower, ln } from './transcendental.js'
