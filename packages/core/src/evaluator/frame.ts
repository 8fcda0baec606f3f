import { internalError } from '../errors/common.ts';
import type { ColumnRef } from '../expressions/expr.ts';
import { withScratch } from '../memory/scratch.ts';
import { own } from '../vectors/concat.ts';
import { valueAt } from '../vectors/read.ts';
import { take } from '../vectors/take.ts';
import { type Batch, type ConstantVector, constantVector, type Selection, type Vector } from '../vectors/vector.ts';

const FIRST_ROW: Selection = Int32Array.of(0);

/** A compiled expression. */
export type Evaluate = (frame: Frame) => Vector;

/** The rows that an expression is evaluated on. A column is gathered only if it is read, and a result is computed once. */
export class Frame {
  readonly length: number;
  readonly #load: (column: ColumnRef) => Vector;
  readonly #known = new Map<number | Evaluate, Vector>();

  constructor(length: number, load: (column: ColumnRef) => Vector) {
    this.length = length;
    this.#load = load;
  }

  column(column: ColumnRef): Vector {
    return this.#known.get(column.id) ?? this.#remember(column.id, this.#load(column));
  }

  once(evaluate: Evaluate): Vector {
    return this.#known.get(evaluate) ?? this.#remember(evaluate, evaluate(this));
  }

  /** Only the rows that a filter kept. */
  within(rows: Selection): Frame {
    return rows.length === this.length ? this : this.at(rows);
  }

  /** The same rows, in a frame of their own that can be dropped with a scratch scope. */
  forgetful(): Frame {
    return new Frame(this.length, this.#load);
  }

  /** The given rows, which may repeat, with a vector for each of a lambda's parameters. */
  at(rows: Selection, params: readonly ColumnRef[] = [], values: readonly Vector[] = []): Frame {
    const frame = new Frame(rows.length, (column) => take(this.column(column), rows));
    for (const [i, param] of params.entries()) frame.#remember(param.id, values[i]);
    return frame;
  }

  #remember(key: number | Evaluate, vector: Vector): Vector {
    this.#known.set(key, vector);
    return vector;
  }
}

/** Gives back all the memory of an evaluation but its result. `columns` are those that it reads. */
export function inOwnScope(evaluate: Evaluate, columns: readonly ColumnRef[]): Evaluate {
  return (frame) => {
    // A frame keeps what it gathers and computes, so the outer one must do neither within the scope.
    for (const column of columns) frame.column(column);
    return withScratch(() => own(evaluate(new Frame(frame.length, (column) => frame.column(column)))));
  };
}

/** For a constant that was not folded, which may be slow to make. */
export function onceForAllRows(evaluate: Evaluate): Evaluate {
  let known: ConstantVector | undefined;
  let rows = 0;
  return (frame) => {
    rows += frame.length;
    // Often there is only one row, and then no element need be boxed.
    if (rows <= 1 || frame.length === 0) return evaluate(frame);
    if (!known) {
      const single = own(evaluate(frame.at(FIRST_ROW)));
      known = constantVector(single.type, valueAt(single, 0), 1);
    }
    return { ...known, length: frame.length };
  };
}

const positionsByLayout = new WeakMap<readonly ColumnRef[], ReadonlyMap<number, number>>();

/** Makes frames of batches whose columns are `layout`. */
export function framer(layout: readonly ColumnRef[]): (batch: Batch) => Frame {
  const positions = positionsByLayout.get(layout) ?? new Map(layout.map((column, i) => [column.id, i]));
  positionsByLayout.set(layout, positions);
  return (batch) =>
    new Frame(batch.length, ({ id, name }) => {
      const position = positions.get(id);
      if (position === undefined) throw internalError(`The column ${name}#${id} is not in its operator's input.`);
      return batch.columns[position];
    });
}
