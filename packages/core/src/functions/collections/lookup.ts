import { implicitCast } from '../../coercion/implicit.ts';
import { unexpectedInput } from '../../coercion/mismatch.ts';
import { BIGINT, BOOLEAN, INT } from '../../types/data-type.ts';
import { compareValues, type Value } from '../../types/value.ts';
import { asList } from '../../vectors/narrowing.ts';
import { callOf } from '../call.ts';
import { callText, planWith } from '../call-text.ts';
import { macro, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { itemType, lookingUp, unifyMapKey } from '../operators/subscripts.ts';
import { ANY, ARRAY } from '../signature.ts';
import { rangeSizes } from '../strings/utf8-kernels.ts';
import { ARRAY_OR_MAP, type Elements, unifyCompared, unifySought } from './elements.ts';
import { elementFinder } from './finder.ts';
import { contains, indexing, searching } from './picking.ts';

/** The place in an array of a position counted from 1, or back from -1. It may lie outside. */
export function placeOf(position: number, length: number): number {
  if (position === 0) fail('INVALID_INDEX_OF_ZERO', 'There is no position 0.', 'Count from 1, or back from -1.');
  return position > 0 ? position - 1 : length + position;
}

function elementGetter(name: string, summary: string, refuse?: (position: number, length: number) => never): Primitive {
  return scalar({
    name,
    summary,
    params: { collection: ARRAY_OR_MAP, positionOrKey: ANY },
    unify([collection, key]) {
      if (collection.type.kind === 'map') return unifyMapKey([collection, key], name);
      const position = implicitCast(key, INT);
      if (position) return [collection, position];
      throw unexpectedInput(name, 1, 'INT', key);
    },
    returns: itemType,
    picksElement: true,
    planText: (args) => callText('element_at', [...args, 'None', String(name === 'element_at')]),
    prepare({ args: [{ type }, key] }) {
      if (type.kind === 'map') return lookingUp(key.type);
      const row = (elements: Elements, position: number): Value => {
        const element = elements[placeOf(position, elements.length)];
        return element === undefined ? (refuse?.(position, elements.length) ?? null) : element;
      };
      return { row, vector: indexing(1, refuse ? 'fails' : 'null') };
    },
  });
}

const size = scalar({
  name: 'size',
  aliases: ['cardinality'],
  summary: 'The number of elements in an array, or of entries in a map.',
  params: { collection: ARRAY_OR_MAP },
  returns: INT,
  nulls: 'exactly',
  infersNotNull: false,
  total: true,
  planText: planWith('false'),
  row: (elements: Elements) => elements.length,
  vector: ([lists]) => rangeSizes(asList(lists)),
});

function extreme(name: string, summary: string, wanted: number): Primitive {
  return scalar({
    name,
    summary,
    params: { array: ARRAY },
    unify: unifyCompared,
    returns: itemType,
    total: true,
    row: (elements: Elements) =>
      elements.reduce(
        (best, each) => (each !== null && (best === null || compareValues(each, best) === wanted) ? each : best),
        null,
      ),
  });
}

const SEARCHES = { params: { array: ARRAY, value: ANY }, unify: unifySought, total: true } as const;

export const LOOKUP: readonly ScalarFunction[] = [
  size,
  macro({
    name: 'array_size',
    summary: 'The number of elements.',
    params: { array: ARRAY },
    expand: (args, context) => callOf(size, args, context),
  }),
  elementGetter(
    'element_at',
    'The element at a position, counted from 1 or back from -1, or the value at a key.',
    (position, length) =>
      fail(
        'INVALID_ARRAY_INDEX_IN_ELEMENT_AT',
        `The position ${position} is outside an array of ${length} elements.`,
        'Use try_element_at to get NULL instead.',
      ),
  ),
  elementGetter('try_element_at', 'As element_at, but NULL outside the array.'),
  scalar({
    name: 'get',
    summary: 'The element at a position counted from 0, or NULL outside the array.',
    params: { array: ARRAY, index: INT },
    returns: itemType,
    picksElement: true,
    total: true,
    planText: ([array, index]) => `${array}[${index}]`,
    row: (elements: Elements, index: number) => elements[index] ?? null,
    vector: indexing(0, 'null'),
  }),
  scalar({
    ...SEARCHES,
    name: 'array_contains',
    summary: 'Whether the value is an element. NULL if it is not but some element is NULL.',
    returns: BOOLEAN,
    prepare({ args: [, sought] }) {
      const find = elementFinder();
      const row = (elements: Elements, value: Value): Value =>
        find(elements, value) >= 0 || (find(elements, null) >= 0 ? null : false);
      return { row, vector: searching(sought.type, contains) };
    },
  }),
  scalar({
    ...SEARCHES,
    name: 'array_position',
    summary: 'Where the value first occurs, counted from 1, or 0.',
    returns: BIGINT,
    nulls: 'exactly',
    prepare() {
      const find = elementFinder();
      return { row: (elements: Elements, value: Value) => BigInt(find(elements, value) + 1) };
    },
  }),
  extreme('array_min', 'The smallest element that is not NULL.', -1),
  extreme('array_max', 'The largest element that is not NULL.', 1),
];
