import {
  childrenOf,
  columnsOf,
  dottedPath,
  type EvalContext,
  type Expr,
  isDeterministic,
  monotonicity,
} from '@coppice/core';
import { idsOf } from '../logical/build.ts';
import type { HiddenPartition, Scan } from '../logical/plan.ts';
import { narrowedPaths, pathOf, pathsIn } from './narrowing.ts';

type Knowledge = HiddenPartition['tells'];

/** Judges from the plan which filters a table's hidden partitions can act on. */
export class HiddenPartitions {
  readonly #partitions: readonly Pick<HiddenPartition, 'path' | 'tells'>[];
  readonly #own: ReadonlySet<number>;
  readonly #context: EvalContext;

  constructor({ table, columns }: Pick<Scan, 'table' | 'columns'>, context: EvalContext) {
    const { partitionColumns, hiddenPartitions = [] } = table;
    // A file knows both kinds at once, so an OR of the two rules files out.
    const plain = partitionColumns.map((name) => ({ path: dottedPath(name), tells: 'value' }) as const);
    this.#partitions = hiddenPartitions.length > 0 ? [...hiddenPartitions, ...plain] : [];
    this.#own = idsOf(columns);
    this.#context = context;
  }

  /** The paths by which a filter leaves files unopened. Columns of other tables count as constants. */
  prunedBy(filter: Expr): string[] {
    if (this.#partitions.length === 0) return [];
    const operands = childrenOf(filter);
    if (filter.kind === 'and') return operands.flatMap((operand) => this.prunedBy(operand));
    if (filter.kind === 'or') {
      const sides = operands.map((operand) => this.prunedBy(operand));
      return sides.some((paths) => paths.length === 0) ? [] : sides.flat();
    }
    if (!isDeterministic(filter) || narrowedPaths(filter).length === 0) return [];
    const subjects =
      filter.kind === 'column' || filter.kind === 'field' ? [filter] : operands.filter((each) => this.#varies(each));
    const paths = subjects.flatMap(pathsIn);
    if (paths.every((path) => this.#tells(path, 'value'))) return paths;
    return subjects.length === 1 && this.#decides(filter, subjects[0]) ? paths : [];
  }

  #decides(test: Expr, subject: Expr): boolean {
    const isFirst = childrenOf(test)[0] === subject;
    const isEquality = test.kind === 'compare' && (test.op === '=' || test.op === '<=>');
    const listsValues = isEquality || test.kind === 'isNull' || (test.kind === 'in' && isFirst);
    if (listsValues && this.#tells(pathOf(subject), 'hash')) return true;
    const isRange = test.kind === 'compare' || (test.kind === 'call' && test.name === 'startswith' && isFirst);
    return (listsValues || isRange) && this.#isBounded(subject);
  }

  #isBounded(expr: Expr): boolean {
    const input = monotonicity(expr, this.#context)?.input;
    return input ? this.#isBounded(input) : this.#tells(pathOf(expr), 'range');
  }

  #tells(path: string | undefined, knowledge: Knowledge): boolean {
    return this.#partitions.some((partition) => partition.path === path && partition.tells === knowledge);
  }

  #varies(expr: Expr): boolean {
    return columnsOf([expr]).some(({ id }) => this.#own.has(id));
  }
}
