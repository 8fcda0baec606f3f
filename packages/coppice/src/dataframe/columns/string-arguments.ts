import type { ParameterDescription } from '@coppice/core';

/**
 * A string argument names a column, except for these parameters, where it is nearly always a constant.
 * An entry is a parameter of any function, or `function.parameter`.
 */
export const TEXT_PARAMETERS: readonly string[] = [
  ...['pattern', 'placesOrPattern', 'format', 'schema', 'path', 'unit', 'field', 'zone', 'dayOfWeek', 'charset'],
  ...['separator', 'delimiter', 'betweenPairs', 'withinPair', 'forNull', 'filler', 'escape', 'characters'],
  ...[
    'replacement',
    'message',
    'default',
    'positionOrKey',
    'map_contains_key.key',
    'parse_url.key',
    'try_parse_url.key',
  ],
  ...['instr', 'locate', 'replace', 'parse_url', 'try_parse_url'].map((name) => `${name}.part`),
  ...['contains', 'position', 'remove', 'append', 'prepend', 'insert'].map((name) => `array_${name}.value`),
  ...['translate.from', 'translate.to', 'convert_timezone.from', 'convert_timezone.to'],
  ...['json_tuple.name', 'json_tuple.names', 'window.length', 'window.slide', 'window.offset'],
];

export function takesText(functionName: string, { name }: ParameterDescription): boolean {
  return TEXT_PARAMETERS.includes(name) || TEXT_PARAMETERS.includes(`${functionName}.${name}`);
}
