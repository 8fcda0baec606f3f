import {
  CoppiceError,
  type DataType,
  type Field,
  isNested,
  isOrderable,
  nameKey,
  type Settings,
  suggestName,
  typeName,
  type WriteCodec,
} from '@coppice/core';
import { type FieldMapping, formatSegment, isHiddenName, mappingNamed } from '@coppice/scanner';
import type { WriteRequest } from './request.ts';

/** A column of the input, and its position there. */
export interface PlacedField extends Field {
  readonly position: number;
}

/** A request that has been checked, with its names resolved and its defaults filled in. It is plain data. */
export interface WriteLayout {
  readonly partitionColumns: readonly PlacedField[];
  /** Those that the files store. */
  readonly dataColumns: readonly PlacedField[];
  readonly mapping?: readonly FieldMapping[];
  /** Whether a table format records partition values, so that none has to fit in a directory's name. */
  readonly recordsPartitions?: boolean;
  readonly buckets?: { readonly columns: readonly PlacedField[]; readonly count: number };
  /** The order of rows in a file, by positions among the data columns. */
  readonly order?: { readonly kind: 'sort' | 'zorder'; readonly columns: readonly number[] };
  readonly codec: WriteCodec;
  readonly rowGroupRows: number;
  readonly targetFileBytes: number;
  readonly maxPartitions: number;
}

/** Spark's default limit. */
const MOST_BUCKETS = 100_000;

/** Refuses what cannot be written, before anything is touched. */
export function layoutOfWrite(request: WriteRequest, settings: Settings): WriteLayout {
  const columns = request.columns.map(({ name, type }, position) => ({ name, type, position }));
  refuseRepeats(columns, 'the data');
  const partitionColumns = resolve(request.partitionBy, columns, 'the partition columns');
  for (const column of partitionColumns) checkPartitionColumn(column);
  const mapping = request.committer?.mapping;
  const dataColumns = columns.filter((column) =>
    mapping ? mappingNamed(mapping, column.name) : !partitionColumns.includes(column),
  );
  if (dataColumns.length === 0 && partitionColumns.length > 0) {
    const message = 'Cannot partition by every column: the files would have nothing to store.';
    throw new CoppiceError({ code: 'ALL_PARTITION_COLUMNS_NOT_ALLOWED', message, hint: 'Partition by fewer columns.' });
  }
  checkStorable({ kind: 'struct', fields: dataColumns }, 'the data');

  const keys = (names: readonly string[], role: string): PlacedField[] =>
    resolve(names, columns, role).map((column) => checkKey(column, partitionColumns, role));
  const { buckets, sortBy = [], zorderBy = [] } = request;
  if (sortBy.length > 0 && zorderBy.length > 0)
    throw invalidOption('Rows cannot be both sorted and Z-ordered.', 'Choose one order.');
  if (buckets?.columns.length === 0) throw invalidOption('Buckets need a column.', 'Name the columns to cluster by.');
  const ordered = keys([...sortBy, ...zorderBy], 'the sort columns').map((column) => dataColumns.indexOf(column));
  const option = (name: 'rowGroupRows' | 'targetFileBytes' | 'maxPartitions'): number =>
    positive(name, request[name] ?? settings[name]);
  return {
    partitionColumns,
    dataColumns,
    mapping,
    recordsPartitions: request.committer !== undefined,
    buckets: buckets && { columns: keys(buckets.columns, 'the bucket columns'), count: bucketCount(buckets.count) },
    order: ordered.length === 0 ? undefined : { kind: sortBy.length > 0 ? 'sort' : 'zorder', columns: ordered },
    codec: request.codec ?? settings.codec,
    rowGroupRows: option('rowGroupRows'),
    targetFileBytes: option('targetFileBytes'),
    // Compaction creates no partition.
    maxPartitions: request.overwrite?.kind === 'files' ? Infinity : option('maxPartitions'),
  };
}

export function resolve<Column extends Field>(
  names: readonly string[],
  columns: readonly Column[],
  role: string,
): Column[] {
  const byName = new Map(columns.map((column) => [nameKey(column.name), column]));
  const found = names.map((name) => {
    const column = byName.get(nameKey(name));
    if (column) return column;
    const hint = suggestName(
      name,
      columns.map((each) => each.name),
      'The columns are',
    );
    throw new CoppiceError({
      code: 'UNRESOLVED_COLUMN',
      message: `There is no column "${name}", which is named in ${role}.`,
      hint,
    });
  });
  refuseRepeats(found, role);
  return found;
}

function refuseRepeats(fields: readonly Field[], place: string): void {
  const seen = new Set<string>();
  for (const { name } of fields) {
    if (seen.has(nameKey(name))) {
      const message = `The column "${name}" appears twice in ${place}.`;
      throw new CoppiceError({ code: 'COLUMN_ALREADY_EXISTS', message, hint: 'Rename one, or leave it out.' });
    }
    seen.add(nameKey(name));
  }
}

function checkPartitionColumn({ name, type }: Field): void {
  if (isNested(type) || type.kind === 'void') {
    throw new CoppiceError({
      code: 'INVALID_PARTITION_COLUMN_DATA_TYPE',
      message: `Cannot partition by "${name}": a directory name cannot hold ${typeName(type)}.`,
      hint: 'Partition by a number, date, timestamp, boolean or string.',
    });
  }
  if (name === '' || isHiddenName(formatSegment(name, null))) {
    const message = `Cannot partition by "${name}": readers pass over directories with such a name.`;
    throw new CoppiceError({ code: 'INVALID_COLUMN_NAME_AS_PATH', message, hint: 'Rename the column.' });
  }
}

function checkStorable(type: DataType, place: string): void {
  if (type.kind === 'array') checkStorable(type.element, place);
  if (type.kind === 'map') for (const part of [type.key, type.value]) checkStorable(part, place);
  if (type.kind !== 'struct') return;
  if (type.fields.length === 0) {
    const message = `Parquet cannot store ${place}, which has no fields.`;
    throw new CoppiceError({ code: 'EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE', message, hint: 'Give it a field.' });
  }
  refuseRepeats(type.fields, place);
  for (const field of type.fields) checkStorable(field.type, `the struct in "${field.name}"`);
}

function checkKey(column: PlacedField, partitionColumns: readonly PlacedField[], role: string): PlacedField {
  if (partitionColumns.includes(column)) {
    const message = `The partition column "${column.name}" cannot be one of ${role}.`;
    throw invalidOption(message, 'It has one value in each file, so leave it out.');
  }
  if (isOrderable(column.type)) return column;
  throw invalidOption(`"${column.name}" cannot be one of ${role}: a map has no order.`, 'Use another column.');
}

function bucketCount(count: number): number {
  if (Number.isInteger(count) && count >= 1 && count <= MOST_BUCKETS) return count;
  const hint = `Use from 1 to ${MOST_BUCKETS} buckets.`;
  throw new CoppiceError({ code: 'INVALID_BUCKET_COUNT', message: `A table cannot have ${count} buckets.`, hint });
}

function positive(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 1) return value;
  throw invalidOption(`${name} cannot be ${value}.`, 'Use a whole number from 1 up.');
}

function invalidOption(message: string, hint: string): CoppiceError {
  return new CoppiceError({ code: 'INVALID_WRITE_OPTION', message, hint });
}
