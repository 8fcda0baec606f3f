import { literal } from '../expressions/build.ts';
import type { Call } from '../expressions/expr.ts';
import { ELEMENTS_PER_TURN, workOf } from '../expressions/work.ts';
import { valueReader } from '../vectors/read.ts';
import type { Vector } from '../vectors/vector.ts';

/** Thrown in place of a call that could outlast a turn, where the context `refusesSlowCalls`. */
export class SlowCall extends Error {}

/** Sees the arguments of a call, without its lambdas, before it is made. */
export type ArgumentCheck = (args: readonly Vector[], length: number) => void;

/** Most calls that the plan cannot bound, such as a search in a column, prove quick once their values are known. */
export function slowCallCheck(call: Call, propagatesNulls: boolean): ArgumentCheck | undefined {
  if (workOf(call) <= ELEMENTS_PER_TURN) return undefined;
  return (vectors, length) => {
    const readers = vectors.map(valueReader);
    for (let row = 0, work = 0; row < length; row++) {
      const values = readers.map((read) => read(row));
      if (propagatesNulls && values.includes(null)) continue;
      const args = call.args.map((arg) => (arg.kind === 'lambda' ? arg : literal(values.shift() ?? null, arg.type)));
      work += workOf({ ...call, args });
      if (work > ELEMENTS_PER_TURN) throw new SlowCall();
    }
  };
}
