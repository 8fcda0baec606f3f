import {
  compareValues,
  type DataType,
  type Field,
  mapInSteps,
  type Settings,
  type Steps,
  type Value,
} from '@coppice/core';
import { type BoundColumn, columnBinder, type FieldMapping, type Footer, mappingNamed } from '../parquet/index.ts';
import { type Evidence, weighStatistics } from '../statistics/evidence.ts';
import { trustIn } from '../statistics/trust.ts';
import { parseWriter } from '../statistics/writers.ts';

export interface FileStatistics {
  readonly rows: number;
  /** For each primitive that is in no list or map, in the order of the schema. */
  readonly columns: readonly ColumnStatistics[];
}

/** What is in doubt is left out. */
export interface ColumnStatistics {
  /** By the table's names. */
  readonly path: readonly string[];
  readonly type: DataType;
  /** Bounds on the values that are not NULL. Those of long strings may be held by no row. */
  readonly min?: Value;
  readonly max?: Value;
  readonly nulls?: number;
  readonly mayBeNaN: boolean;
}

/** What a footer proves about its whole file, for a table format to record. */
export function* fileStatistics(
  footer: Footer,
  fields: readonly Field[],
  mapping: readonly FieldMapping[] | undefined,
  settings: Settings,
): Steps<FileStatistics> {
  const writer = parseWriter(footer.createdBy);
  const orders = yield* footer.columnOrders();
  const bindColumn = yield* columnBinder(footer, settings);
  const describe = (column: BoundColumn, path: readonly string[]): ColumnStatistics[] => {
    const { type } = column;
    if (column.kind === 'struct' && type.kind === 'struct') {
      return column.fields.flatMap((field, i) => describe(field, [...path, type.fields[i].name]));
    }
    if (column.kind !== 'leaf') return [];
    const witness = {
      leaf: column,
      trust: trustIn(column, orders?.[column.index], writer, path.length > 1),
    };
    const groups = footer.rowGroups.map(({ chunk, rows }) =>
      weighStatistics(witness, chunk(column.index).statistics ?? {}, rows, false),
    );
    return [{ path, type, ...unite(groups) }];
  };
  const columns = yield* mapInSteps(fields, (field) =>
    describe(bindColumn(field, mappingNamed(mapping, field.name)), [field.name]),
  );
  return { rows: footer.rowGroups.reduce((sum, group) => sum + group.rows, 0), columns: columns.flat() };
}

function unite(groups: readonly Evidence[]): Omit<ColumnStatistics, 'path' | 'type'> {
  const filled = groups.map(({ facts }) => facts).filter(({ mayHaveValue }) => mayHaveValue);
  const sorted = (bounds: readonly (Value | undefined)[]): Value[] =>
    bounds.every((bound) => bound !== undefined) ? bounds.toSorted(compareValues) : [];
  const counts = groups.map(({ nulls }) => nulls);
  return {
    min: sorted(filled.map(({ min }) => min)).at(0),
    max: sorted(filled.map(({ max }) => max)).at(-1),
    nulls: counts.every((count) => count !== undefined) ? counts.reduce((sum, count) => sum + count, 0) : undefined,
    mayBeNaN: filled.some(({ mayBeNaN }) => mayBeNaN),
  };
}
