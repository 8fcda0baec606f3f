import {
  aggregateInputs,
  type Batch,
  type ColumnRef,
  columnRef,
  type DataType,
  type Expr,
  exprKey,
  isDeterministic,
  resolveCase,
  type WindowCall,
} from '@coppice/core';
import type { WindowExec } from '@coppice/planner';

export type WindowSpec = Omit<WindowExec, 'input'>;

/** The position of an operand among the columns that a window keeps, or a constant, which is not kept. */
export type Operand = number | Extract<Expr, { kind: 'literal' }>;

export interface CallOperands {
  readonly inputs: readonly Operand[];
  readonly filter?: Operand;
  /** For the bounds that are values. */
  readonly start?: BoundOperands;
  readonly end?: BoundOperands;
}

export interface BoundOperands {
  readonly key: Operand;
  readonly limit: Operand;
}

/** Everything that a window reads. It is computed once, before the rows are split, and only this travels. */
export class WindowOperands {
  readonly exprs: Expr[] = [];
  readonly partition: readonly number[];
  readonly order: readonly number[];
  readonly calls: readonly CallOperands[];
  /** For each output column, the operand that passes through or the call that makes it. */
  readonly output: readonly ({ readonly operand: number } | { readonly call: number })[];
  readonly #positions = new Map<string | symbol, number>();

  constructor({ partition, order, calls, output }: WindowSpec) {
    const callsById = new Map(calls.map(({ column }, i) => [column.id, i]));
    this.partition = partition.map((expr) => this.#position(expr));
    this.order = order.map(({ expr }) => this.#position(expr));
    this.calls = calls.map(({ call }) => this.#ofCall(call));
    this.output = output.map((column) => {
      const call = callsById.get(column.id);
      return call === undefined ? { operand: this.#position(column) } : { call };
    });
  }

  /** The partition keys come first, so their positions are known without a look at thousands of calls. */
  static partitionOf(spec: WindowSpec): readonly number[] {
    return new WindowOperands({ ...spec, order: [], calls: [], output: [] }).partition;
  }

  get layout(): ColumnRef[] {
    return operandColumns(this.exprs.map(({ type }) => type));
  }

  #ofCall(call: WindowCall): CallOperands {
    const { filter, frame } = call;
    // An input may fail on the rows that the filter drops.
    const guarded = (result: Expr): Expr =>
      filter && result.kind !== 'column' && result.kind !== 'literal'
        ? resolveCase([{ when: filter, result }], undefined, 'case')
        : result;
    const [start, end] = [frame.start, frame.end].map((bound) =>
      bound.kind === 'value' ? { key: this.#operand(bound.key), limit: this.#operand(bound.expr) } : undefined,
    );
    const inputs = aggregateInputs(call).map((input) => this.#operand(guarded(input)));
    return { inputs, filter: filter && this.#operand(filter), start, end };
  }

  #operand(expr: Expr): Operand {
    return expr.kind === 'literal' ? expr : this.#position(expr);
  }

  #position(expr: Expr): number {
    const key = isDeterministic(expr) ? exprKey(expr) : Symbol();
    const position = this.#positions.get(key) ?? this.exprs.push(expr) - 1;
    this.#positions.set(key, position);
    return position;
  }
}

/** Their ids are their positions. */
export function operandColumns(types: readonly DataType[]): ColumnRef[] {
  return types.map((type, position) => columnRef(position, `_w${position}`, type, true));
}

export function columnsAt(batch: Batch, positions: readonly number[]): Batch['columns'] {
  return positions.map((position) => batch.columns[position]);
}
