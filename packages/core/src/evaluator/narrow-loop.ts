import { newBytes, newFloat64s, newInt32s } from '../memory/scratch.ts';
import { type DataType, layoutOf } from '../types/data-type.ts';
import { integerRange } from '../types/range.ts';
import {
  boolVector,
  type FlatVector,
  float64Vector,
  int32Vector,
  type Validity,
  type Vector,
} from '../vectors/vector.ts';
import type { Compute } from './compute.ts';

type Narrow = NonNullable<Compute['narrow']>;
type Numbers = Uint8Array | Int32Array | Float64Array;
/** Fills `out`, and says whether every row that is not NULL got a result within `min` and `max`. */
type Loop = (
  narrow: Narrow,
  inputs: readonly (Numbers | number)[],
  out: Numbers,
  valid: Validity,
  min: number,
  max: number,
) => boolean;

/** Applies `narrow` to a batch, or gives undefined if an argument or a result does not fit a double. */
export type NarrowKernel = (args: readonly Vector[], length: number, valid: Validity) => FlatVector | undefined;

export function narrowKernel(narrow: Narrow, type: DataType): NarrowKernel {
  const layout = layoutOf(type);
  const range = integerRange(type);
  const min = range ? Math.max(Number(range.min), -Number.MAX_SAFE_INTEGER) : -Infinity;
  const max = range ? Math.min(Number(range.max), Number.MAX_SAFE_INTEGER) : Infinity;
  const store = type.kind === 'float' ? 'Math.fround(result)' : layout === 'exact' ? 'result + 0' : 'result';
  const family = `${layout} ${type.kind === 'float'} ${narrow}`;

  return (args, length, valid) => {
    const inputs: (Numbers | number)[] = [];
    for (const arg of args) {
      const input = numbersOf(arg);
      if (input === undefined) return undefined;
      inputs.push(input);
    }
    const out =
      layout === 'bool'
        ? boolVector(type, valid, newBytes(length))
        : layout === 'int32'
          ? int32Vector(type, valid, newInt32s(length))
          : float64Vector(type, valid, newFloat64s(length));
    return loopFor(family, args, store)(narrow, inputs, out.values, valid, min, max) ? out : undefined;
  };
}

function numbersOf(vector: Vector): Numbers | number | undefined {
  if (vector.kind === 'bool' || vector.kind === 'int32' || vector.kind === 'float64') return vector.values;
  if (vector.kind !== 'constant') return undefined;
  const { value } = vector;
  // Constant text, such as a unit's name, has already shaped the function that will be given this.
  if (typeof value === 'string') return Number.NaN;
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : undefined;
}

const loops = new Map<string, Map<string, Loop>>();
let generated = 0;

/**
 * V8 inlines a call, and drops checks on an array, only where it has seen one function and one array type.
 * So each function gets its own copy of the loop for each mix of argument kinds.
 */
function loopFor(family: string, args: readonly Vector[], store: string): Loop {
  const shapes = loops.get(family) ?? new Map<string, Loop>();
  loops.set(family, shapes);
  const shape = args.map((arg) => arg.kind).join();
  const loop = shapes.get(shape) ?? generateLoop(args, store);
  shapes.set(shape, loop);
  return loop;
}

function generateLoop(args: readonly Vector[], store: string): Loop {
  // The number keeps V8 from sharing one compiled copy among equal sources.
  const source = `// loop ${generated++}
    ${args.map((_, i) => `const input${i} = inputs[${i}];`).join(' ')}
    for (let row = 0; row < out.length; row++) {
      const result = narrow(${args.map((arg, i) => (arg.kind === 'constant' ? `input${i}` : `input${i}[row]`))});
      if (result >= min && result <= max) out[row] = ${store};
      else if (valid === null || valid[row] !== 0) return false;
      else out[row] = 0;
    }
    return true;`;
  return new Function('narrow', 'inputs', 'out', 'valid', 'min', 'max', source) as Loop;
}
