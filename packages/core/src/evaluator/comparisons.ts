import type { ComparisonOperator } from '../expressions/expr.ts';
import { kernels } from '../memory/kernels.ts';
import { newBytes } from '../memory/scratch.ts';
import { addressOf, suitsKernels, writeWith } from '../memory/staging.ts';
import { BOOLEAN, type DataType, layoutOf } from '../types/data-type.ts';
import { compareValues, setKey, type Value } from '../types/value.ts';
import { asBytes } from '../vectors/narrowing.ts';
import type { BytesVector, Vector } from '../vectors/vector.ts';
import type { Compute, Operation } from './compute.ts';

type StrictOperator = Exclude<ComparisonOperator, '<=>'>;

/** Whether each operator holds when the left side is less, equal and greater. */
const HOLDS: Readonly<Record<StrictOperator, readonly [number, number, number]>> = {
  '=': [0, 1, 0],
  '<': [1, 0, 0],
  '<=': [1, 1, 0],
  '>': [0, 0, 1],
  '>=': [0, 1, 1],
};

/** For two values that are not NULL, and the `order` that `compareValues` gives them. */
export function holdsInOrder(op: ComparisonOperator, order: number): boolean {
  return HOLDS[op === '<=>' ? '=' : op][Math.sign(order) + 1] === 1;
}

const ON_INTEGERS: Readonly<Record<StrictOperator, Compute['narrow']>> = {
  '=': (a, b) => +(a === b),
  '<': (a, b) => +(a < b),
  '<=': (a, b) => +(a <= b),
  '>': (a, b) => +(a > b),
  '>=': (a, b) => +(a >= b),
};

/** NaN equals itself and exceeds every number. */
const ON_FLOATS: Readonly<Record<StrictOperator, Compute['narrow']>> = {
  '=': (a, b) => +(a === b) | (+Number.isNaN(a) & +Number.isNaN(b)),
  '<': (a, b) => +(a < b) | (+!Number.isNaN(a) & +Number.isNaN(b)),
  '<=': (a, b) => +(a <= b) | +Number.isNaN(b),
  '>': (a, b) => +(a > b) | (+Number.isNaN(a) & +!Number.isNaN(b)),
  '>=': (a, b) => +(a >= b) | +Number.isNaN(a),
};

export function comparison(op: StrictOperator, operandType: DataType): Operation {
  const holds = HOLDS[op];
  const layout = layoutOf(operandType);
  const row = (a: Value, b: Value): boolean => holds[compareValues(a, b) + 1] === 1;
  const compute: Compute =
    layout === 'bytes'
      ? { row, vector: ([a, b]) => compareTexts(asBytes(a), asBytes(b), holds, op === '=') }
      : layout === 'float'
        ? { row, narrow: ON_FLOATS[op] }
        : { row, narrow: ON_INTEGERS[op], vector: ([a, b]) => compareToConstant(a, b, holds) };
  return { compute, propagatesNulls: true, deterministic: true };
}

/** Among integers, every comparison with a constant is a range, which a kernel tests eight rows at a time. */
function compareToConstant(
  column: Vector,
  constant: Vector,
  [ifLess, ifEqual, ifGreater]: readonly number[],
): Vector | undefined {
  const { length } = column;
  if (constant.kind !== 'constant' || (column.kind !== 'int32' && column.kind !== 'float64') || !suitsKernels(length))
    return undefined;
  const [bound, limit] = [Number(constant.value), column.kind === 'int32' ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER];
  if (Math.abs(bound) >= limit) return undefined;
  const least = ifLess ? -limit - 1 : bound + 1 - ifEqual;
  const most = ifGreater ? limit : bound - 1 + ifEqual;
  const within = column.kind === 'int32' ? kernels().wordsWithin : kernels().doublesWithin;
  const values = newBytes(length);
  writeWith(values, (output) => within(addressOf(column.values), length, least, most, output));
  return { kind: 'bool', type: BOOLEAN, length, valid: null, values };
}

function compareTexts(a: BytesVector, b: BytesVector, holds: readonly number[], isEquality: boolean): Vector {
  const { length } = a;
  const values = newBytes(length);
  for (let row = 0; row < length; row++) {
    const differInLength = a.ends[row] - a.starts[row] !== b.ends[row] - b.starts[row];
    values[row] = isEquality && differInLength ? 0 : holds[compareRanges(a, b, row) + 1];
  }
  return { kind: 'bool', type: BOOLEAN, length, valid: null, values };
}

function compareRanges(a: BytesVector, b: BytesVector, row: number): number {
  let i = a.starts[row];
  let j = b.starts[row];
  for (; i < a.ends[row] && j < b.ends[row]; i++, j++) {
    if (a.bytes[i] !== b.bytes[j]) return a.bytes[i] < b.bytes[j] ? -1 : 1;
  }
  return Number(i < a.ends[row]) - Number(j < b.ends[row]);
}

/** `x IN (literals)`. A NULL among them turns every miss into NULL. */
export function membership(members: readonly Value[]): Operation {
  const miss = members.includes(null) ? null : false;
  // Each set is made when first needed, since a long list takes long and most uses need only one.
  let keys: ReadonlySet<unknown> | undefined;
  let numbers: ReadonlySet<number> | undefined;
  const row = (value: Value): Value => {
    keys ??= new Set(members.map(setKey));
    return keys.has(setKey(value)) || miss;
  };
  const narrow = (value: number): number => {
    numbers ??= new Set(
      members.filter((member) => typeof member !== 'string' && typeof member !== 'object').map(Number),
    );
    return +numbers.has(value);
  };
  return {
    compute: { row, narrow: miss === null ? undefined : narrow },
    propagatesNulls: true,
    deterministic: true,
  };
}
