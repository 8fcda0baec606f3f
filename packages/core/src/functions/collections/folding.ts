import { sameShape } from '../../coercion/common-type.ts';
import { sqlTypeName, unexpectedInput } from '../../coercion/mismatch.ts';
import type { LambdaCall } from '../../evaluator/compute.ts';
import { isPresent, otherRows, rowsWhere } from '../../evaluator/select.ts';
import { cast, literal } from '../../expressions/build.ts';
import { newInt32s, withoutScratch } from '../../memory/scratch.ts';
import { type DataType, INT } from '../../types/data-type.ts';
import { compareValues, type Value } from '../../types/value.ts';
import { vectorOf } from '../../vectors/build.ts';
import { concat } from '../../vectors/concat.ts';
import { asList } from '../../vectors/narrowing.ts';
import { valueAt } from '../../vectors/read.ts';
import { allRows, gatherInt32s, take } from '../../vectors/take.ts';
import { constantVector, isNullAt, type Vector } from '../../vectors/vector.ts';
import { callText } from '../call-text.ts';
import { firstType, type ScalarFunction } from '../definition.ts';
import { fail } from '../failure.ts';
import { ANY, ARRAY, lambda, optional } from '../signature.ts';
import { elementType, unifyCompared } from './elements.ts';
import { higherOrder, lambdaGiving, listsOf } from './lambdas.ts';

// The higher-order functions whose lambda depends on its own earlier results.

/** Every row takes its first step together, then its second, and so on. */
function fold(lists: Vector, initial: Vector, merge: LambdaCall): Vector {
  const list = asList(lists);
  const finished: Vector[] = [];
  const placeOfRow = newInt32s(list.length);
  let placed = 0;
  let rows = allRows(list.length);
  let states = initial;
  for (let step = 0; rows.length > 0; step++) {
    const open = allRows(rows.length).filter(
      (i) => !isNullAt(list, rows[i]) && list.starts[rows[i]] + step < list.ends[rows[i]],
    );
    const closed = otherRows(open, rows.length);
    for (const i of closed) placeOfRow[rows[i]] = placed++;
    if (closed.length > 0) finished.push(take(states, closed));
    rows = gatherInt32s(rows, open);
    const elements = take(
      list.elements,
      rows.map((row) => list.starts[row] + step),
    );
    if (rows.length > 0) states = merge(rows, [take(states, open), elements]);
  }
  return take(concat(initial.type, finished), placeOfRow);
}

/** The lambda sees no row whose array is NULL, where it could fail for nothing. */
function finishRows(lists: Vector, states: Vector, finish: LambdaCall): Vector {
  const rows = rowsWhere(isPresent(lists));
  const results = finish(rows, [take(states, rows)]);
  if (rows.length === lists.length) return results;
  const places = newInt32s(lists.length).fill(rows.length);
  for (let i = 0; i < rows.length; i++) places[rows[i]] = i;
  return take(concat(results.type, [results, constantVector(results.type, null, 1)]), places);
}

const aggregate = higherOrder(
  {
    name: 'aggregate',
    aliases: ['reduce'],
    sequential: true,
    summary: 'Merges each element in turn into a state, and optionally passes the last state through `finish`.',
    params: {
      array: ARRAY,
      initial: ANY,
      merge: lambda(([array, initial]) => [initial.type, elementType(array)]),
      finish: optional(lambda(([, initial]) => [initial.type])),
    },
    unify(args, name) {
      const [, { type }, merge] = args;
      if (merge.kind === 'lambda' && sameShape(merge.type, type))
        return args.with(2, { ...merge, type, body: cast(merge.body, type) });
      const hint = `Cast the initial value to ${sqlTypeName(merge.type)}.`;
      throw unexpectedInput(name, 2, `a lambda that gives ${sqlTypeName(type)}`, literal(null, merge.type), hint);
    },
    returns: ([, initial, , finish]) => (finish ?? initial).type,
    nulls: 'handled',
    columnName: (
      [array, initial, merge, finish = 'lambdafunction(namedlambdavariable(), namedlambdavariable())'],
      written,
    ) => callText(written, [array, initial, merge, finish]),
  },
  ([lists, initial], [merge, finish = (_, [state]) => state]) => finishRows(lists, fold(lists, initial, merge), finish),
);

function nullsLast(a: Value, b: Value): number {
  return a === null || b === null ? compareValues(b, a) : compareValues(a, b);
}

function comparatorOf(compare: LambdaCall, row: number, type: DataType): (a: Value, b: Value) => number {
  return (a, b) => {
    // Scratch memory lasts as long as the batch, which is too long for so many small vectors.
    const order = withoutScratch(() =>
      valueAt(compare(Int32Array.of(row), [constantVector(type, a, 1), constantVector(type, b, 1)]), 0),
    );
    return order === null
      ? fail('COMPARATOR_RETURNS_NULL', 'The lambda of array_sort gave NULL.', 'Give -1, 0 or 1 for every pair.')
      : Number(order);
  };
}

/** Spark names a column after the comparator that it supplies itself. */
const DEFAULT_COMPARATOR =
  'lambdafunction((IF(((_ IS NULL) AND (_ IS NULL)), 0, (IF((_ IS NULL), 1, (IF((_ IS NULL), -1, (IF((_ < _), -1, (IF((_ > _), 1, 0)))))))))), _, _)';

const arraySort = higherOrder(
  {
    name: 'array_sort',
    sequential: true,
    summary:
      'The elements in order with NULLs last, or in the order of a lambda that gives -1, 0 or 1 for two of them.',
    params: {
      array: ARRAY,
      compare: optional(lambdaGiving(INT, ([array]) => [elementType(array), elementType(array)])),
    },
    unify: (args, name) => (args.length === 1 ? unifyCompared(args, name) : args),
    columnName: ([array, compare = DEFAULT_COMPARATOR.replaceAll('_', 'namedlambdavariable()')]) =>
      callText('array_sort', [array, compare]),
    returns: firstType,
  },
  ([lists], [compare], type) =>
    vectorOf(
      type,
      listsOf(lists).map(
        (elements, row) =>
          elements?.toSorted(compare ? comparatorOf(compare, row, elementType(lists)) : nullsLast) ?? null,
      ),
    ),
);

export const FOLDING: readonly ScalarFunction[] = [aggregate, arraySort];
