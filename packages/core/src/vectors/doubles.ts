import { decimalToNumber, MAX_EXACT_POWER } from '../decimal/decimal.ts';
import { kernels } from '../memory/kernels.ts';
import { newFloat64s } from '../memory/scratch.ts';
import { addressOf, MOST_STAGED_ROWS, writeWith } from '../memory/staging.ts';
import { vectorValues } from './read.ts';
import { flatten, gatherFloat64s } from './take.ts';
import type { Vector } from './vector.ts';

/** The values as doubles, so that one loop serves all numeric layouts. Undefined if they are wide, or not numbers. */
export function doublesOf(vector: Vector): Float64Array | undefined {
  switch (vector.kind) {
    case 'float64':
      return vector.values;
    case 'int32':
      return fromInt32s(vector.values);
    case 'bool':
      return fromBytes(vector.values);
    case 'constant':
      return doublesOf(flatten(vector));
    case 'dictionary': {
      const { dictionary, codes } = vector;
      if (dictionary.kind === 'bytes') return undefined;
      const isCompact = dictionary.length <= codes.length && codes.length <= MOST_STAGED_ROWS;
      const entries = isCompact ? doublesOf(dictionary) : undefined;
      return entries ? gatherFloat64s(entries, codes) : doublesOf(flatten(vector));
    }
    default:
      return undefined;
  }
}

/** Numbers, unscaled decimals, dates, times and intervals as doubles, rounded if they have to be. */
export function nearestDoubles(vector: Vector): Float64Array {
  return doublesOf(vector) ?? Float64Array.from(vectorValues(vector), Number);
}

/** The same, with decimals of some scale as the numbers that they stand for. */
export function scaledDoubles(vector: Vector, scale: number): Float64Array {
  if (scale === 0) return nearestDoubles(vector);
  const unit = Number(`1e${scale}`);
  const narrow = scale <= MAX_EXACT_POWER ? doublesOf(vector) : undefined;
  if (narrow) return narrow.map((value) => value / unit);
  return Float64Array.from(vectorValues(vector), (value) =>
    typeof value === 'bigint' ? decimalToNumber(value, scale) : 0,
  );
}

function fromInt32s(values: Int32Array): Float64Array {
  if (values.length > MOST_STAGED_ROWS) return new Float64Array(values);
  const out = newFloat64s(values.length);
  writeWith(out, (output) => kernels().wordsToDoubles(addressOf(values), values.length, output));
  return out;
}

function fromBytes(values: Uint8Array): Float64Array {
  const out = newFloat64s(values.length);
  for (let row = 0; row < values.length; row++) out[row] = values[row];
  return out;
}
