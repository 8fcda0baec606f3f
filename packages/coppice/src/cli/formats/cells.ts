import {
  type Batch,
  type DataType,
  type EvalContext,
  type Field,
  repeatInSteps,
  type Steps,
  type Value,
  valueReader,
  valueToString,
} from '@coppice/core';
import { converter, JSON_FORM } from '../../values/convert.ts';

/** Each row's values as text, with null for NULL. */
export function* textRows(fields: readonly Field[], batch: Batch, context: EvalContext): Steps<(string | null)[][]> {
  const readers = batch.columns.map(valueReader);
  const spellers = fields.map((field) => speller(field.type, context));
  const rows: (string | null)[][] = [];
  yield* repeatInSteps(batch.length, (row) => {
    const cells = readers.map((read, column) => {
      const value = read(row);
      return value === null ? null : spellers[column](value);
    });
    rows.push(cells);
  });
  return rows;
}

/** As CAST to STRING, except where that would lose something: bytes are hex, and nested values are JSON. */
function speller(type: DataType, context: EvalContext): (value: Value) => string {
  const toJson = converter(type, JSON_FORM);
  switch (type.kind) {
    case 'binary':
      return (value) => String(toJson(value));
    case 'array':
    case 'map':
    case 'struct':
      return (value) => JSON.stringify(toJson(value));
    default:
      return (value) => valueToString(value, type, context);
  }
}
