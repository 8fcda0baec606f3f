import type { ParameterDescription } from '@coppice/core';

// A string argument names a column or is a constant, as it does in PySpark.

/** Where it is a constant: a parameter of any function, or `function.parameter`. */
export const TEXT_PARAMETERS: readonly string[] = [
  ...['pattern', 'placesOrPattern', 'format', 'schema', 'path', 'unit', 'zone', 'dayOfWeek', 'charset'],
  ...['separator', 'delimiter', 'forNull', 'filler', 'replacement', 'message', 'default'],
  ...['element_at.positionOrKey', 'map_contains_key.key', 'instr.part', 'locate.part', 'schema_of_json.json'],
  ...['contains', 'position', 'remove', 'append', 'prepend', 'insert'].map((name) => `array_${name}.value`),
  ...['translate.from', 'translate.to'],
  ...['json_tuple.name', 'json_tuple.names', 'window.length', 'window.slide', 'window.offset'],
];

/** In these every string names a column, whatever its parameter is called. */
export const WITHOUT_TEXT: readonly string[] = [
  ...['like', 'ilike', 'rlike', 'regexp', 'regexp_like', 'regexp_count', 'regexp_extract_all', 'regexp_instr'],
  ...['regexp_substr', 'replace', 'split_part', 'printf', 'to_char', 'to_varchar', 'to_unix_timestamp'],
  ...['to_binary', 'try_to_binary', 'to_number', 'try_to_number'],
  ...['to_timestamp_ltz', 'to_timestamp_ntz', 'try_to_timestamp'],
  ...['make_timestamp', 'make_timestamp_ltz', 'try_make_timestamp', 'try_make_timestamp_ltz'],
];

/** The names of one function may differ in this, as `locate` and `position` do. */
export function takesText(calledAs: string, { name }: ParameterDescription): boolean {
  if (WITHOUT_TEXT.includes(calledAs)) return false;
  return TEXT_PARAMETERS.includes(name) || TEXT_PARAMETERS.includes(`${calledAs}.${name}`);
}
