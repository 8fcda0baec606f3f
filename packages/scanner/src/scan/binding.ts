import { mapInSteps, nameKey, type Settings, type Steps, type Value } from '@coppice/core';
import {
  type BoundColumn,
  columnBinder,
  type FieldMapping,
  type Footer,
  leafAt,
  leavesOf,
  mappingNamed,
  type RowGroup,
} from '../parquet/index.ts';
import { constantEvidence, type Evidence, type Witness, weighStatistics } from '../statistics/evidence.ts';
import { trustIn } from '../statistics/trust.ts';
import { parseWriter } from '../statistics/writers.ts';
import type { ScanShape } from './shape.ts';

/** The same in every row of a file: a partition's value, or that of a column that the file lacks. */
export type FixedSource =
  { readonly kind: 'partition'; readonly level: number } | { readonly kind: 'absent'; readonly value: Value };

export interface StoredColumn {
  readonly kind: 'stored';
  readonly column: BoundColumn;
  /** The indexes of the leaves to read. */
  readonly leaves: readonly number[];
}

export interface StoredInput extends Witness {
  readonly kind: 'stored';
}

/** Where a scan's columns are in the files of one schema and writer. */
export interface FileBinding {
  /** For each of the scan's `columns`. */
  readonly columns: readonly (FixedSource | StoredColumn)[];
  /** For each of its `inputs`. A struct, an array or a map has no statistics of its own. */
  readonly inputs: readonly (FixedSource | StoredInput | undefined)[];
}

const ABSENT: FixedSource = { kind: 'absent', value: null };

export function* bindFile(
  shape: ScanShape,
  partitionColumns: readonly string[],
  footer: Footer,
  mappings?: readonly FieldMapping[],
  constants?: ReadonlyMap<string, Value>,
): Steps<FileBinding> {
  const levels = partitionColumns.map(nameKey);
  const bindColumn = yield* columnBinder(footer, shape.settings);
  const columns = yield* mapInSteps(shape.columns, (field): FixedSource | StoredColumn => {
    // A directory gives its column's value, whatever the file stores under that name.
    const level = levels.indexOf(nameKey(field.name));
    if (level >= 0) return { kind: 'partition', level };
    const mapping = mappingNamed(mappings, field.name);
    const column = bindColumn(field, mapping);
    const leaves = leavesOf(column).map((leaf) => leaf.index);
    if (leaves.length > 0) return { kind: 'stored', column, leaves };
    const constant = constants?.get(nameKey(field.name));
    return { kind: 'absent', value: constant === undefined ? (mapping?.fallback ?? null) : constant };
  });

  const writer = parseWriter(footer.createdBy);
  const orders = yield* footer.columnOrders();
  const inputs = yield* mapInSteps(shape.inputs, ({ column, path }): FixedSource | StoredInput | undefined => {
    const source = columns[shape.positionOf(column)];
    if (source.kind === 'absent' && source.value !== null && path.length > 0) return undefined;
    if (source.kind !== 'stored') return source;
    const leaf = leafAt(source.column, path);
    if (leaf === undefined) return undefined;
    if (leaf === 'absent') return ABSENT;
    const order = orders && (orders[leaf.index] ?? 'unknown');
    return { kind: 'stored', leaf, trust: trustIn(leaf, order, writer, path.length > 0) };
  });
  return { columns, inputs };
}

export function fixedValue(source: FixedSource, partitionValues: readonly Value[]): Value {
  return source.kind === 'partition' ? partitionValues[source.level] : source.value;
}

/** What a row group's statistics prove about each of a scan's `inputs`. */
export function evidenceIn(
  group: RowGroup,
  { inputs }: FileBinding,
  partitionValues: readonly Value[],
  { assumeNoNaN }: Settings,
): Steps<(Evidence | undefined)[]> {
  return mapInSteps(inputs, (input) => {
    if (input?.kind !== 'stored') return input && constantEvidence(fixedValue(input, partitionValues), group.rows);
    const { statistics = {} } = group.chunk(input.leaf.index);
    return weighStatistics(input, statistics, group.rows, assumeNoNaN);
  });
}

/** The leaves under the given ones of a scan's columns. */
export function leavesUnder({ columns }: FileBinding, positions: readonly number[]): number[] {
  const leaves: number[] = [];
  for (const position of positions) {
    const source = columns[position];
    if (source.kind === 'stored') leaves.push(...source.leaves);
  }
  return leaves;
}
