import type { Compute } from '../../evaluator/compute.ts';
import { kernels } from '../../memory/kernels.ts';
import { newFloat64s } from '../../memory/scratch.ts';
import { addressOf, suitsKernels, writeWith } from '../../memory/staging.ts';
import { type DataType, layoutOf } from '../../types/data-type.ts';
import { integerRange } from '../../types/range.ts';
import { doublesOf } from '../../vectors/doubles.ts';
import { float64Vector, type Vector } from '../../vectors/vector.ts';

/** An operator as the sum or the product of its operands, each times a factor. */
export interface Terms {
  readonly factors: readonly [number, number];
  readonly multiplies: boolean;
}

/** Computes two rows at a time, for the types that are held as doubles with no rounding of their own. */
export function inKernel({ factors, multiplies }: Terms, type: DataType): Compute['vector'] {
  if (type.kind !== 'double' && layoutOf(type) !== 'exact') return undefined;
  const range = integerRange(type);
  const limit = range ? Math.min(Number(range.max), Number.MAX_SAFE_INTEGER) : Infinity;
  // Adding 0 rids an integer of a negative zero, and adding -0 changes no number.
  const zero = range ? 0 : -0;
  return ([left, right], length) => {
    const a = suitsKernels(length) ? operandOf(left) : undefined;
    const b = a && operandOf(right);
    if (!a || !b) return undefined;
    const values = newFloat64s(length);
    const fits = writeWith(values, (output) =>
      kernels().combineDoubles(
        addressOf(a),
        stepOf(left),
        factors[0],
        addressOf(b),
        stepOf(right),
        factors[1],
        Number(multiplies),
        zero,
        limit,
        length,
        output,
      ),
    );
    return fits ? float64Vector(type, null, values) : undefined;
  };
}

function operandOf(vector: Vector): Float64Array | undefined {
  return vector.kind === 'constant' ? newFloat64s(2).fill(Number(vector.value)) : doublesOf(vector);
}

function stepOf({ kind }: Vector): number {
  return kind === 'constant' ? 0 : Float64Array.BYTES_PER_ELEMENT;
}
