import { internalError } from '../errors/common.ts';
import { newBytes, newInt32s } from '../memory/scratch.ts';
import { BOOLEAN } from '../types/data-type.ts';
import { allRows, flatten, rowsFlagged } from '../vectors/take.ts';
import { type BoolVector, constantVector, type Selection, type Vector } from '../vectors/vector.ts';

export function asBools(vector: Vector): BoolVector {
  const flat = flatten(vector);
  if (flat.kind !== 'bool') throw internalError(`A condition gave a ${flat.kind} vector.`);
  return flat;
}

/** The rows where a condition is true, which a NULL is not. */
export function rowsWhere(condition: Vector): Selection {
  if (condition.kind === 'constant') return allRows(condition.value === true ? condition.length : 0);
  const { values, valid } = asBools(condition);
  return rowsFlagged(values, valid);
}

/** The rows below `length` that are not among `rows`. */
export function otherRows(rows: Selection, length: number): Selection {
  const others = newInt32s(length - rows.length);
  for (let row = 0, next = 0; row < length; row++) {
    if (next < rows.length && rows[next] === row) next++;
    else others[row - next] = row;
  }
  return others;
}

export function isPresent(vector: Vector): Vector {
  const { length } = vector;
  if (vector.kind === 'constant') return constantVector(BOOLEAN, vector.value !== null, length);
  if (vector.valid === null) return constantVector(BOOLEAN, true, length);
  return { kind: 'bool', type: BOOLEAN, length, valid: null, values: vector.valid };
}

export function negate(vector: Vector): Vector {
  if (vector.kind === 'constant') return { ...vector, value: vector.value === null ? null : !vector.value };
  const bools = asBools(vector);
  const values = newBytes(bools.length);
  for (let row = 0; row < values.length; row++) values[row] = (bools.values[row] & 1) ^ 1;
  return { ...bools, values };
}
