import { type DataType as ArrowType, DataType as is, type Table } from 'apache-arrow';
import { unsupported } from '../errors/common.ts';
import { mapEachInSteps, type Steps } from '../memory/steps.ts';
import * as types from '../types/data-type.ts';
import { HEAVIEST_COLUMN } from '../vectors/batches-of-rows.ts';
import { adjacentRanges } from '../vectors/build.ts';
import { concat } from '../vectors/concat.ts';
import { withNulls } from '../vectors/take.ts';
import type { Batch, Vector } from '../vectors/vector.ts';
import { type Conversion, offsetAt, type Run, sizeAt, validityOf } from './conversion.ts';
import { dictionaryConversion } from './dictionary-conversion.ts';
import { scalarConversion } from './scalar-conversions.ts';

/** `known` gives the types of the first columns, where those are more exact than Arrow can say. */
export function* fromArrowTable(
  table: Table,
  batchRows: number,
  known: readonly types.Field[] = [],
): Steps<{ columns: types.Field[]; batches: Batch[] }> {
  const { fields } = table.schema;
  const conversions = fields.map(({ type, name }, i) => conversionOf(type, known[i]?.type, name));
  const batches: Batch[] = [];
  for (const { data, numRows } of table.batches) {
    for (let start = 0, length = batchRows; start < numRows; start += length) {
      length = Math.min(2 * length, batchRows, numRows - start);
      const runOf = (column: number): Run => ({ data: data.children[column], start, end: start + length });
      for (const [i, { weight }] of conversions.entries()) {
        for (; length > 1 && weight(runOf(i)) > HEAVIEST_COLUMN; length >>= 1) yield;
        yield;
      }
      batches.push({ length, columns: yield* mapEachInSteps(conversions, (each, i) => copyOf(runOf(i), each)) });
    }
  }
  return { columns: fields.map(({ name }, i) => ({ name, type: conversions[i].type })), batches };
}

function* copyOf(run: Run, { type, vector }: Conversion): Steps<Vector> {
  const view = yield* vector(run);
  yield;
  return concat(type, [view]);
}

function conversionOf(type: ArrowType, known: types.DataType | undefined, column: string): Conversion {
  if (is.isDictionary(type)) return dictionaryConversion(conversionOf(type.dictionary, known, column));
  if (is.isStruct(type)) {
    const knownFields = known?.kind === 'struct' ? known.fields : [];
    const fields = type.children.map((field, i) => conversionOf(field.type, knownFields[i]?.type, column));
    const named = type.children.map(({ name }, i) => ({ name: knownFields[i]?.name ?? name, type: fields[i].type }));
    return structConversion(types.structType(named), fields);
  }
  if (is.isList(type) || is.isLargeList(type) || is.isFixedSizeList(type)) {
    const element = conversionOf(type.children[0].type, known?.kind === 'array' ? known.element : undefined, column);
    return listConversion(types.arrayType(element.type), element);
  }
  if (is.isMap(type)) {
    const knownParts = known?.kind === 'map' ? [known.key, known.value] : [];
    const [key, value] = [0, 1].map((i) => conversionOf(type.childType.children[i].type, knownParts[i], column));
    const map = types.mapType(key.type, value.type);
    return listConversion(map, structConversion(types.entryType(map), [key, value]));
  }
  const scalar = scalarConversion(type, known);
  if (scalar) return scalar;
  throw unsupported(
    `the Arrow type ${type}, which column "${column}" has`,
    undefined,
    'Leave the column out, or convert it.',
  );
}

function structConversion(type: types.DataType, fields: readonly Conversion[]): Conversion {
  const fieldOf = ({ data, start, end }: Run, i: number): Run => ({ data: data.children[i], start, end });
  return {
    type,
    weight: (run) => fields.reduce((sum, { weight }, i) => sum + weight(fieldOf(run, i)), run.end - run.start),
    *vector(run) {
      const vectors = yield* mapEachInSteps(fields, ({ vector }, i) => vector(fieldOf(run, i)));
      return withNulls(
        { kind: 'struct', type, length: run.end - run.start, valid: null, fields: vectors },
        validityOf(run),
      );
    },
  };
}

function listConversion(type: types.DataType, element: Conversion): Conversion {
  const elementsOf = ({ data, start, end }: Run): Run => ({
    data: data.children[0],
    start: offsetAt(data, start),
    end: offsetAt(data, end),
  });
  return {
    type,
    weight: (run) => run.end - run.start + element.weight(elementsOf(run)),
    *vector(run) {
      const { data, start, end } = run;
      const elements = yield* element.vector(elementsOf(run));
      const ranges = adjacentRanges(end - start, (row) => sizeAt(data, start + row));
      return { kind: 'list', type, length: end - start, valid: validityOf(run), elements, ...ranges };
    },
  };
}
