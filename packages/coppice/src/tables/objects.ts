import { type Batch, CoppiceError, type Field, type Settings, type Value, type Vector, vectorOf } from '@coppice/core';
import type { MemoryTable } from '@coppice/executor';
import { toDeclaredFields } from '../values/declared.ts';
import { inferType, isRecord, propertyOf, toSqlValue } from '../values/infer.ts';

/** A table with a column for each property that any of the objects has. */
export function tableOfObjects(name: string, objects: readonly unknown[], batchRows: number): MemoryTable {
  const records = objects.filter(isRecord);
  const names = [...new Set(records.flatMap(Object.keys))];
  if (records.length < objects.length || names.length === 0) {
    throw new CoppiceError({
      code: 'UNABLE_TO_INFER_SCHEMA',
      message: `Table "${name}" ${objects.length === 0 ? 'is an empty array' : 'is not an array of objects with properties'}, so it has no columns.`,
      hint: 'Give an array such as [{ id: 1 }], an Arrow table, or the path of a folder.',
    });
  }
  const columns = names.map((column): Field => {
    const values = records.map((record) => propertyOf(record, column));
    return { name: column, type: inferType(values, `Column ${name}.${column}`) };
  });
  return tableOf(columns, records, batchRows, (record) =>
    columns.map(({ name, type }) => toSqlValue(propertyOf(record, name), type)),
  );
}

/** A table of objects or arrays, whose values are converted to the columns' types. */
export function tableOfDeclared(rows: readonly unknown[], columns: readonly Field[], settings: Settings): MemoryTable {
  return tableOf(columns, rows, settings.batchRows, (row) => toDeclaredFields(row, columns, 'A row of data', settings));
}

function tableOf<Row>(
  columns: readonly Field[],
  rows: readonly Row[],
  batchRows: number,
  valuesOf: (row: Row) => Value[],
): MemoryTable {
  const batches = Array.from({ length: Math.ceil(rows.length / batchRows) }, (_, i): Batch => {
    const values = rows.slice(i * batchRows, (i + 1) * batchRows).map(valuesOf);
    const vector = ({ type }: Field, column: number): Vector =>
      vectorOf(
        type,
        values.map((row) => row[column]),
      );
    return { length: values.length, columns: columns.map(vector) };
  });
  return { columns, batches };
}
