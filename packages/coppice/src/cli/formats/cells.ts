import {
  type Batch,
  type DataType,
  type EvalContext,
  type Field,
  ITEMS_PER_STEP,
  isNested,
  isNullAt,
  type Steps,
  type Vector,
  valueReader,
  valueToString,
} from '@coppice/core';
import { converter, JSON_FORM } from '../../values/convert.ts';
import { JSON_TEXT_FORM } from '../../values/json-text.ts';
import { PacedReaders, type Reader } from '../../values/paced-readers.ts';

/** Each row's values as text, with null for NULL. */
export function* textRows(fields: readonly Field[], batch: Batch, context: EvalContext): Steps<(string | null)[][]> {
  const { columns, length } = batch;
  const json = new PacedReaders(JSON_TEXT_FORM);
  // As CAST to STRING, except where that would lose something: nested values are JSON, and bytes are hex.
  const readers = fields.map(({ type }, i) =>
    isNested(type) ? json.ofVector(columns[i], type) : scalarReader(columns[i], type, context),
  );
  const rows: (string | null)[][] = [];
  for (let row = 0; row < length; row++) {
    const cells: (string | null)[] = [];
    for (let i = 0; i < readers.length; i++) {
      const reader = readers[i];
      if (isNullAt(columns[i], row)) cells.push(null);
      else cells.push(reader.inSteps ? yield* reader.inSteps(row) : reader.atOnce(row));
    }
    if (rows.push(cells) % ITEMS_PER_STEP === 0) yield;
  }
  return rows;
}

function scalarReader(vector: Vector, type: DataType, context: EvalContext): Reader<string> {
  const read = valueReader(vector);
  if (type.kind !== 'binary') return { atOnce: (row) => valueToString(read(row), type, context) };
  const toHex = converter(type, JSON_FORM);
  return { atOnce: (row) => String(toHex(read(row))) };
}
