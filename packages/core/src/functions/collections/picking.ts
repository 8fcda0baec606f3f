import { Applier } from '../../evaluator/apply.ts';
import { comparison } from '../../evaluator/comparisons.ts';
import type { Compute } from '../../evaluator/compute.ts';
import { newBytes, newInt32s } from '../../memory/scratch.ts';
import { BOOLEAN, type DataType } from '../../types/data-type.ts';
import { asList, asStruct } from '../../vectors/narrowing.ts';
import { flatten, take, withNulls } from '../../vectors/take.ts';
import { isNullAt, type ListVector, type Validity, type Vector } from '../../vectors/vector.ts';
import { MOST_UNINDEXED } from './finder.ts';
import { spread } from './spread.ts';

// Finds and picks elements in a whole batch of arrays or maps, without making a value of any.

const MISSING = -1;
/** Rows may share their elements, as those from one side of a join do. Past this many in all, they are searched one by one. */
const MOST_SPREAD = 1 << 22;

export interface Found {
  readonly list: ListVector;
  /** For each row, where among `list.elements` its first match is, or a negative number. */
  readonly places: Int32Array;
  /** Which of the elements are not NULL. */
  readonly present: Validity;
}

/** Looks for a value among an array's elements or a map's keys, and makes the result of what it found. */
export function searching(sought: DataType, resultOf: (found: Found) => Vector): Compute['vector'] {
  const equals = new Applier(comparison('=', sought), BOOLEAN);
  return ([lists, value]) => {
    // A long constant is indexed once, for all rows.
    if (lists.kind === 'constant' && Array.isArray(lists.value) && lists.value.length > MOST_UNINDEXED)
      return undefined;
    const given = asList(lists);
    const count = elementCount(given);
    if (count === 0 || count > MOST_SPREAD) return undefined;
    // A constant is compared with the elements where they lie, unless most belong to no row.
    const inPlace = value.kind === 'constant' && given.elements.length <= 2 * count;
    const { list, rows } = inPlace ? { list: given, rows: undefined } : spread(given);
    const { length } = list.elements;
    if (length === 0) return undefined;
    const candidates = list.type.kind === 'map' ? asStruct(list.elements).fields[0] : list.elements;
    const matches = flatten(equals.apply([candidates, rows ? take(value, rows) : { ...value, length }], length));
    if (matches.kind !== 'bool') return undefined;
    return resultOf({ list, places: firstMatches(list, matches.values, matches.valid), present: matches.valid });
  };
}

function elementCount({ starts, ends }: ListVector): number {
  let count = 0;
  for (let row = 0; row < starts.length; row++) count += ends[row] - starts[row];
  return count;
}

function firstMatches({ starts, ends, length }: ListVector, matches: Uint8Array, valid: Validity): Int32Array {
  const places = newInt32s(length);
  for (let row = 0; row < length; row++) {
    const end = ends[row];
    let at = starts[row];
    while (at < end && (matches[at] === 0 || (valid !== null && valid[at] === 0))) at++;
    places[row] = at < end ? at : MISSING;
  }
  return places;
}

export function contains({ list, places, present }: Found): Vector {
  const { length, starts, ends } = list;
  const values = newBytes(length);
  for (let row = 0; row < length; row++) values[row] = +(places[row] >= 0);
  const valid = present && newBytes(length).fill(1);
  for (let row = 0; present && valid && row < length; row++) {
    for (let i = starts[row]; i < ends[row]; i++) valid[row] &= present[i] | values[row];
  }
  return { kind: 'bool', type: BOOLEAN, length, valid, values };
}

export function valuesAtKeys({ list, places }: Found): Vector {
  return pick(asStruct(list.elements).fields[1], places);
}

/**
 * The element of each array at a position, which counts from `first`, and if that is 1 also back from -1.
 * It declines a batch with a position outside its array, unless that gives NULL.
 */
export function indexing(first: 0 | 1, outside: 'null' | 'fails'): Compute['vector'] {
  return ([lists, position], length) => {
    const [list, positions] = [asList(lists), flatten(position)];
    if (list.elements.length === 0 || (positions.kind !== 'int32' && positions.kind !== 'float64')) return undefined;
    const places = newInt32s(length).fill(MISSING);
    for (let row = 0; row < length; row++) {
      if (isNullAt(list, row) || isNullAt(positions, row)) continue;
      const given = positions.values[row];
      const place = first === 1 && given < 0 ? list.ends[row] + given : list.starts[row] + given - first;
      if (place >= list.starts[row] && place < list.ends[row]) places[row] = place;
      else if (outside === 'fails' || (first === 1 && given === 0)) return undefined;
    }
    return pick(list.elements, places);
  };
}

function pick(elements: Vector, places: Int32Array): Vector {
  if (!places.includes(MISSING)) return take(elements, places);
  const [valid, rows] = [newBytes(places.length), newInt32s(places.length)];
  for (let row = 0; row < places.length; row++) {
    valid[row] = +(places[row] >= 0);
    rows[row] = Math.max(0, places[row]);
  }
  return withNulls(take(elements, rows), valid);
}
