import {
  batchesOfRows,
  CoppiceError,
  type Field,
  repeatInSteps,
  type Settings,
  type Steps,
  type Value,
} from '@coppice/core';
import type { MemoryTable } from '@coppice/executor';
import { toDeclaredFields } from '../values/declared.ts';
import { isRecord, TypeInference, toSqlValue } from '../values/infer.ts';
import { propertyOf } from '../values/properties.ts';

/** A table with a column for each property that any of the objects has. */
export function* tableOfObjects(name: string, objects: readonly unknown[], batchRows: number): Steps<MemoryTable> {
  // The caller may empty or refill its array between steps.
  const rows = objects.slice();
  // A row is no level of nesting.
  const inference = new TypeInference(`Column ${name}`, -1);
  const recordAt = (row: number): object => {
    if (isRecord(rows[row])) return rows[row];
    throw noColumns(name, rows);
  };
  yield* repeatInSteps(rows.length, (row) => inference.add(recordAt(row)));
  const { type } = inference;
  if (type.kind !== 'struct' || type.fields.length === 0) throw noColumns(name, rows);
  const valuesAt = (row: number): Value[] => {
    const record = recordAt(row);
    return type.fields.map((field) => toSqlValue(propertyOf(record, field.name), field.type));
  };
  return yield* tableOf(type.fields, rows.length, valuesAt, batchRows);
}

/** A table of objects or arrays, whose values are converted to the columns' types. */
export function tableOfDeclared(
  rows: readonly unknown[],
  columns: readonly Field[],
  settings: Settings,
): Steps<MemoryTable> {
  const valuesAt = (row: number): Value[] => toDeclaredFields(rows[row], columns, `data[${row}]`, settings);
  return tableOf(columns, rows.length, valuesAt, settings.batchRows);
}

function* tableOf(
  columns: readonly Field[],
  rowCount: number,
  valuesAt: (row: number) => Value[],
  batchRows: number,
): Steps<MemoryTable> {
  const types = columns.map(({ type }) => type);
  return { columns, batches: yield* batchesOfRows(types, rowCount, valuesAt, batchRows) };
}

function noColumns(name: string, objects: readonly unknown[]): CoppiceError {
  return new CoppiceError({
    code: 'UNABLE_TO_INFER_SCHEMA',
    message: `Table "${name}" ${objects.length === 0 ? 'is an empty array' : 'is not an array of objects with properties'}, so it has no columns.`,
    hint: 'Give an array such as [{ id: 1 }], an Arrow table, or the path of a folder.',
  });
}
