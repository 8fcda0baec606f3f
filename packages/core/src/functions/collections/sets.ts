import { BOOLEAN } from '../../types/data-type.ts';
import { setKey, type Value } from '../../types/value.ts';
import { firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { lastUsed } from '../last-used.ts';
import { ARRAY } from '../signature.ts';
import { type Elements, unifyCompared } from './elements.ts';

// Arrays as sets. NULL is a member like any other, and each member stays where it first occurs.

type Membership = (elements: Elements) => (value: Value) => boolean;

export function distinct(elements: Elements): Elements {
  const seen = new Set<unknown>();
  return elements.filter((element) => seen.size < seen.add(setKey(element)).size);
}

function membershipOf(elements: Elements): (value: Value) => boolean {
  const keys = new Set(elements.map(setKey));
  return (value) => keys.has(setKey(value));
}

function intersection(left: Elements, right: Elements, among: Membership): Elements {
  return distinct(left.filter(among(right)));
}

function difference(left: Elements, right: Elements, among: Membership): Elements {
  const isUnwanted = among(right);
  return distinct(left.filter((element) => !isUnwanted(element)));
}

function overlap(left: Elements, right: Elements, among: Membership): boolean | null {
  if (left.length > right.length) return overlap(right, left, among);
  if (left.length === 0) return false;
  const isInRight = among(right);
  if (left.some((element) => element !== null && isInRight(element))) return true;
  return left.includes(null) || isInRight(null) ? null : false;
}

const ON_ARRAYS = { unify: unifyCompared, returns: firstType, nulls: 'exactly', total: true } as const;

function onTwo(
  name: string,
  summary: string,
  row: (left: Elements, right: Elements, among: Membership) => Value,
): Primitive {
  return scalar({
    ...ON_ARRAYS,
    name,
    summary,
    params: { left: ARRAY, right: ARRAY },
    prepare() {
      // The set of a constant is made once.
      const among = lastUsed(membershipOf);
      return { row: (left: Elements, right: Elements) => row(left, right, among) };
    },
  });
}

export const SETS: readonly ScalarFunction[] = [
  scalar({
    ...ON_ARRAYS,
    name: 'array_distinct',
    summary: 'Each element once.',
    params: { array: ARRAY },
    row: distinct,
  }),
  onTwo('array_union', 'The elements of either array, each once.', (left, right) => distinct([...left, ...right])),
  onTwo('array_intersect', 'The elements that both arrays have, each once.', intersection),
  onTwo('array_except', 'The elements that only the first array has, each once.', difference),
  {
    ...onTwo('arrays_overlap', 'Whether the arrays share an element. NULL if only a NULL leaves that open.', overlap),
    returns: BOOLEAN,
    nulls: undefined,
  },
];
