import {
  type Batch,
  CoppiceError,
  columnsOf,
  compareValues,
  compilePredicate,
  type Expr,
  type Field,
  internalError,
  nameKey,
  type Settings,
  type Value,
  type Vector,
  vectorOf,
  withScratch,
} from '@coppice/core';

interface Column {
  readonly values: readonly Value[];
  readonly vector: Vector;
  ranks?: Int32Array;
  distinct?: Distinct;
}

/** A column's different values, each at its rank. */
export interface Distinct {
  readonly values: readonly Value[];
  /** How many rows rank lower. One more entry counts them all. */
  readonly rowsBefore: Int32Array;
}

/** A few columns in memory, found by name: a sample of a table's rows, or the values of its partitions. */
export class Rows {
  readonly length: number;
  readonly #columns: ReadonlyMap<string, Column>;

  constructor(fields: readonly Field[], rows: readonly (readonly Value[])[]) {
    this.length = rows.length;
    this.#columns = new Map(
      fields.map(({ name, type }, i) => {
        const values = rows.map((row) => row[i]);
        return [nameKey(name), { values, vector: vectorOf(type, values) }];
      }),
    );
  }

  has(name: string): boolean {
    return this.#columns.has(nameKey(name));
  }

  /** Whether it has every column that an expression reads. */
  covers(expr: Expr): boolean {
    return columnsOf([expr]).every(({ name }) => this.has(name));
  }

  valuesOf(name: string): readonly Value[] {
    return this.#column(name).values;
  }

  /** Each row's place among the column's different values, which makes sorting and grouping cheap. */
  ranksOf(name: string): Int32Array {
    const column = this.#column(name);
    column.ranks ??= ranked(column.values);
    return column.ranks;
  }

  distinctOf(name: string): Distinct {
    const column = this.#column(name);
    column.distinct ??= distinctAmong(column.values, this.ranksOf(name));
    return column.distinct;
  }

  /** The rows that satisfy a predicate. One that fails on some value is taken to exclude nothing. */
  matching(predicate: Expr, settings: Settings): number[] {
    const layout = columnsOf([predicate]);
    const batch: Batch = { length: this.length, columns: layout.map(({ name }) => this.#column(name).vector) };
    try {
      return withScratch(() => Array.from(compilePredicate(predicate, layout, settings)(batch)));
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
      return Array.from({ length: this.length }, (_, row) => row);
    }
  }

  #column(name: string): Column {
    const column = this.#columns.get(nameKey(name));
    if (column === undefined) throw internalError(`The column ${name} was not sampled.`);
    return column;
  }
}

function ranked(values: readonly Value[]): Int32Array {
  const order = [...values.keys()].sort((a, b) => compareValues(values[a], values[b]));
  const ranks = new Int32Array(values.length);
  for (let i = 1; i < order.length; i++) {
    ranks[order[i]] = ranks[order[i - 1]] + Math.abs(Math.sign(compareValues(values[order[i]], values[order[i - 1]])));
  }
  return ranks;
}

function distinctAmong(all: readonly Value[], ranks: Int32Array): Distinct {
  const values: Value[] = [];
  for (const [row, rank] of ranks.entries()) values[rank] = all[row];
  const rowsBefore = new Int32Array(values.length + 1);
  for (const rank of ranks) rowsBefore[rank + 1]++;
  for (let rank = 1; rank <= values.length; rank++) rowsBefore[rank] += rowsBefore[rank - 1];
  return { values, rowsBefore };
}
