import { compareValues, setKey, type Value } from '../../types/value.ts';

/** A collection that is no longer than this is searched as quickly as its index. */
export const MOST_UNINDEXED = 8;
/** One row may search its own collection twice: for a value, and for a NULL. */
const SEARCHES_BEFORE_INDEX = 2;

/** The place of the first item that equals the value, or -1. NULL finds NULL. */
export type Finder<Item> = (items: readonly Item[], sought: Value) => number;

export function elementFinder(): Finder<Value> {
  return finder((element) => element);
}

export function keyFinder(): Finder<readonly [Value, Value]> {
  return finder(([key]) => key);
}

/** Indexes a collection that comes again and again, as a constant does on every row. */
function finder<Item>(keyOf: (item: Item) => Value): Finder<Item> {
  let latest: readonly Item[] | undefined;
  let searches = 0;
  let places: ReadonlyMap<unknown, number> | undefined;
  return (items, sought) => {
    if (items !== latest) [latest, searches, places] = [items, 0, undefined];
    if (items.length <= MOST_UNINDEXED || ++searches <= SEARCHES_BEFORE_INDEX)
      return items.findIndex((item) => compareValues(keyOf(item), sought) === 0);
    places ??= firstPlaces(items, keyOf);
    return places.get(setKey(sought)) ?? -1;
  };
}

function firstPlaces<Item>(items: readonly Item[], keyOf: (item: Item) => Value): Map<unknown, number> {
  const places = new Map<unknown, number>();
  for (let place = items.length - 1; place >= 0; place--) places.set(setKey(keyOf(items[place])), place);
  return places;
}
