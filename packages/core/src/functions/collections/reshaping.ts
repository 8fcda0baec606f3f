import { literal } from '../../expressions/build.ts';
import { newInt32s } from '../../memory/scratch.ts';
import { arrayType, BOOLEAN, INT, STRING, structType } from '../../types/data-type.ts';
import { compareValues, type Value } from '../../types/value.ts';
import { nearestDoubles } from '../../vectors/doubles.ts';
import { asList } from '../../vectors/narrowing.ts';
import { isNullAt, type Vector } from '../../vectors/vector.ts';
import { callOf } from '../call.ts';
import { callText, optionText, planWith } from '../call-text.ts';
import { firstType, type Macro, macro, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { checkArrayLength } from '../limits.ts';
import { itemType } from '../operators/subscripts.ts';
import { ANY, ARRAY, defaulted, optional, rest, typeRule } from '../signature.ts';
import { countIn } from '../work.ts';
import { ownName } from './constructors.ts';
import { type Elements, elementType, unifyCompared, unifyElement } from './elements.ts';
import { placeOf } from './lookup.ts';

function sliceOf(elements: Elements, start: number, length: number): Elements {
  if (start === 0)
    fail('INVALID_PARAMETER_VALUE.START', 'A slice cannot start at position 0.', 'Count from 1, or back from -1.');
  if (length < 0)
    fail('INVALID_PARAMETER_VALUE.LENGTH', `A slice cannot have ${length} elements.`, 'Pass a length of 0 or more.');
  const first = placeOf(start, elements.length);
  return first < 0 ? [] : elements.slice(first, first + length);
}

/** Only the ranges change. It declines a batch with a position or a length that would fail. */
function slices([arrays, ...bounds]: readonly Vector[], length: number): Vector | undefined {
  const list = asList(arrays);
  const [positions, counts] = bounds.map(nearestDoubles);
  const [starts, ends] = [newInt32s(length), newInt32s(length)];
  for (let row = 0; row < length; row++) {
    const isKnown = !isNullAt(bounds[0], row) && !isNullAt(bounds[1], row);
    if (isKnown && (positions[row] === 0 || counts[row] < 0)) return undefined;
    const end = list.ends[row];
    const place = isKnown ? placeOf(positions[row], end - list.starts[row]) : -1;
    starts[row] = place < 0 ? end : Math.min(end, list.starts[row] + place);
    ends[row] = place < 0 ? end : Math.min(end, starts[row] + counts[row]);
  }
  return { ...list, starts, ends };
}

/** The new element ends up at `position`. NULLs fill any gap between it and the others. */
function inserted(elements: Elements, position: number, element: Value): Elements {
  const place = placeOf(position, elements.length + 1);
  checkArrayLength('array_insert', Math.abs(position));
  const gap = new Array<Value>(Math.max(0, -place, place - elements.length)).fill(null);
  return place < 0
    ? [element, ...gap, ...elements]
    : [...elements.slice(0, place), ...gap, element, ...elements.slice(place)];
}

const arrayInsert = scalar({
  name: 'array_insert',
  summary: 'The array with a value put at a position, counted from 1 or back from -1. NULLs fill any gap.',
  params: { array: ARRAY, position: INT, value: ANY },
  unify([array, position, value], name) {
    const [unified, element] = unifyElement([array, value], name);
    return [unified, position, element];
  },
  returns: firstType,
  nulls: 'handled',
  planText: planWith('false'),
  work: ([array, position], sizeOf) => sizeOf(array) + countIn(position),
  row: (elements: Elements | null, position: number | null, element: Value) =>
    elements === null || position === null ? null : inserted(elements, position, element),
});

function insertion(name: string, summary: string, position: number): Macro {
  return macro({
    name,
    summary,
    params: { array: ARRAY, value: ANY },
    expand: ([array, value], context) => callOf(arrayInsert, [array, literal(position, INT), value], context),
  });
}

export function zipped(...arrays: Elements[]): Elements[] {
  const length = Math.max(0, ...arrays.map((array) => array.length));
  return Array.from({ length }, (_, i) => arrays.map((array) => array[i] ?? null));
}

const RESHAPES = { returns: firstType, nulls: 'exactly', total: true } as const;

export const RESHAPING: readonly ScalarFunction[] = [
  arrayInsert,
  insertion('array_append', 'The array with a value at its end.', -1),
  insertion('array_prepend', 'The array with a value at its start.', 1),
  scalar({
    name: 'slice',
    summary: 'Some elements from a position on, counted from 1 or back from -1.',
    params: { array: ARRAY, start: INT, length: INT },
    returns: firstType,
    nulls: 'exactly',
    row: sliceOf,
    vector: slices,
  }),
  scalar({
    ...RESHAPES,
    name: 'array_remove',
    summary: 'The elements that do not equal a value.',
    params: { array: ARRAY, value: ANY },
    unify: unifyElement,
    row: (elements: Elements, value: Value) => elements.filter((element) => compareValues(element, value) !== 0),
  }),
  scalar({
    ...RESHAPES,
    name: 'array_compact',
    summary: 'The elements that are not NULL.',
    params: { array: ARRAY },
    infersNotNull: false,
    row: (elements: Elements) => elements.filter((element) => element !== null),
  }),
  scalar({
    ...RESHAPES,
    name: 'sort_array',
    summary: 'The elements in order, with NULL as the smallest.',
    params: { array: ARRAY, ascending: defaulted(BOOLEAN, true) },
    unify: ([array, ascending], name) => [...unifyCompared([array], name), ascending],
    row: (elements: Elements, ascending: boolean) =>
      elements.toSorted(ascending ? compareValues : (a, b) => compareValues(b, a)),
  }),
  scalar({
    name: 'flatten',
    summary: 'The elements of an array of arrays, or NULL if one of those is NULL.',
    params: {
      arrays: typeRule('an array of arrays', (type) => type.kind === 'array' && type.element.kind === 'array'),
    },
    returns: itemType,
    total: true,
    row: (arrays: readonly (Elements | null)[]) =>
      arrays.includes(null) ? null : arrays.flatMap((array) => array ?? []),
  }),
  scalar({
    ...RESHAPES,
    name: 'arrays_zip',
    summary: "Structs of the arrays' first elements, their second ones and so on. NULLs fill out the shorter arrays.",
    params: { array: rest(ARRAY) },
    returns: (arrays) =>
      arrayType(
        structType(arrays.map((array, i) => ({ name: ownName(array) ?? String(i), type: elementType(array) }))),
      ),
    infersNotNull: false,
    row: zipped,
  }),
  scalar({
    ...RESHAPES,
    name: 'array_join',
    summary: 'The elements as one text, with a separator between them. NULLs are left out unless given a stand-in.',
    params: { array: arrayType(STRING), separator: STRING, forNull: optional(STRING) },
    returns: STRING,
    infersNotNull: false,
    planText: ([array, separator, forNull]) => callText('array_join', [array, separator, optionText(forNull)]),
    row: (elements: readonly (string | null)[], separator: string, forNull?: string) =>
      elements.flatMap((element) => element ?? forNull ?? []).join(separator),
  }),
];
