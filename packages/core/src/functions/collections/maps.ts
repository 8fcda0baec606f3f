import { unify } from '../../coercion/implicit.ts';
import type { Compute } from '../../evaluator/compute.ts';
import { cast, literal } from '../../expressions/build.ts';
import { arrayType, BOOLEAN, type DataType, entryType, mapType, STRING } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { asList, asStruct } from '../../vectors/narrowing.ts';
import { firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { lastUsed } from '../last-used.ts';
import { type Entries, itemType } from '../operators/subscripts.ts';
import { javaPattern } from '../regex/java-pattern.ts';
import { splitOn } from '../regex/matches.ts';
import { searchBacktracks, searchWork } from '../regex/search-work.ts';
import { ANY, ARRAY, defaulted, MAP, rest, typeRule } from '../signature.ts';
import { checkedEntries, checkedMapType, type Elements, elementType, keyType, unifySought } from './elements.ts';
import { keyFinder } from './finder.ts';
import { contains, searching } from './picking.ts';

/** A map is stored as a list of entries, so a view of it as an array copies nothing. */
function mapView(name: string, summary: string, field: 0 | 1 | undefined): Primitive {
  return scalar({
    name,
    summary,
    params: { map: MAP },
    returns([map]) {
      const entry = entryType(mapType(keyType(map), itemType([map])));
      return arrayType(field === undefined ? entry : entry.fields[field].type);
    },
    nulls: 'exactly',
    total: true,
    prepare: ({ type }) => ({
      row: (entries: Entries) => (field === undefined ? entries : entries.map((entry) => entry[field])),
      vector([maps]) {
        const list = asList(maps);
        return { ...list, type, elements: field === undefined ? list.elements : asStruct(list.elements).fields[field] };
      },
    }),
  });
}

function pairTypes(type: DataType): DataType[] {
  return type.kind === 'array' && type.element.kind === 'struct' ? type.element.fields.map((field) => field.type) : [];
}

function mapOfArrays(keys: Elements, values: Elements): Entries {
  if (keys.length === values.length) return checkedEntries(keys.map((key, i) => [key, values[i]]));
  const message = `A map cannot be made of ${keys.length} keys and ${values.length} values.`;
  return fail('MAP_KEY_VALUE_DIFF_SIZES', message, 'Pass arrays of one length.');
}

function prepareStrToMap(): Compute {
  const [betweenPairs, withinPair] = [lastUsed(javaPattern), lastUsed(javaPattern)];
  const row = (text: string, outer: string, inner: string): Entries => {
    const pairs = splitOn(text, betweenPairs(outer), -1).map((pair) => splitOn(pair, withinPair(inner), 2));
    return checkedEntries(pairs.map(([key, value = null]) => [key, value]));
  };
  return { row };
}

export const MAPS: readonly ScalarFunction[] = [
  mapView('map_keys', 'The keys, as an array.', 0),
  mapView('map_values', 'The values, as an array.', 1),
  mapView('map_entries', 'The entries, as an array of structs of key and value.', undefined),
  scalar({
    name: 'map_contains_key',
    summary: 'Whether the map has the key.',
    params: { map: MAP, key: ANY },
    unify([map, key], name) {
      const [, sought] = unifySought([literal(null, arrayType(keyType(map))), key], name);
      return [cast(map, mapType(sought.type, itemType([map]))), sought];
    },
    returns: BOOLEAN,
    nulls: 'exactly',
    total: true,
    planText: ([map, key]) => `array_contains(map_keys(${map}), ${key})`,
    prepare({ args: [, sought] }) {
      const find = keyFinder();
      return {
        row: (entries: Entries, key: Value) => find(entries, key) >= 0,
        vector: searching(sought.type, contains),
      };
    },
  }),
  scalar({
    name: 'map_from_arrays',
    summary: 'A map from an array of keys and an array of values.',
    params: { keys: ARRAY, values: ARRAY },
    returns: ([keys, values]) => checkedMapType(elementType(keys), elementType(values)),
    nulls: 'exactly',
    row: mapOfArrays,
  }),
  scalar({
    name: 'map_from_entries',
    summary: 'A map from structs of a key and a value, or NULL if one of them is NULL.',
    params: { entries: typeRule('an array of structs with two fields', (type) => pairTypes(type).length === 2) },
    returns([{ type }]) {
      const [key, value] = pairTypes(type);
      return checkedMapType(key, value);
    },
    row: (entries: Entries) => (entries.some((entry) => entry === null) ? null : checkedEntries(entries)),
  }),
  scalar({
    name: 'map_concat',
    summary: 'The entries of several maps, which must not share a key.',
    params: { map: rest(MAP) },
    rewrite: (maps) => (maps.length === 0 ? literal([], mapType(STRING, STRING)) : undefined),
    unify: (maps) => unify(maps, 'The arguments of map_concat'),
    returns: firstType,
    nulls: 'exactly',
    infersNotNull: false,
    row: (...maps: Entries[]) => checkedEntries(maps.flat()),
  }),
  scalar({
    name: 'str_to_map',
    summary: "A map from text such as 'a:1,b:2'. Both separators are regular expressions.",
    params: { text: STRING, betweenPairs: defaulted(STRING, ','), withinPair: defaulted(STRING, ':') },
    returns: mapType(STRING, STRING),
    nulls: 'exactly',
    work: searchWork,
    backtracks: searchBacktracks,
    prepare: prepareStrToMap,
  }),
];
