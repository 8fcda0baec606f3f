import { sqlTypeName, typeMismatch } from '../../coercion/mismatch.ts';
import { literal } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { arrayType, type DataType, INT, isNested, STRING } from '../../types/data-type.ts';
import { constantValue } from '../constant.ts';
import { type BindContext, macro, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { declaredType, formatOptions, OPTIONS } from '../formats/options.ts';
import { lastUsed } from '../last-used.ts';
import { ANY } from '../signature.ts';
import { inferredType } from './infer.ts';
import { isJsonObject, LOOKUP_DIALECT, parseJson, RECORD_DIALECT } from './parse.ts';
import { parseJsonPath, textAtPath } from './path.ts';
import { documentReader } from './read.ts';
import { jsonWriter } from './write.ts';

const JSON_OPTIONS = ['ignoreNullFields', ...Object.keys(RECORD_DIALECT)];

function schemaOf(schema: Expr, context: BindContext): DataType {
  const type = declaredType(schema, 'from_json', context);
  if (isNested(type)) return type;
  throw typeMismatch(
    'INVALID_JSON_SCHEMA',
    `from_json cannot give ${sqlTypeName(type)}.`,
    'Ask for a struct, an array or a map.',
  );
}

export const JSON_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'get_json_object',
    summary: "What a path such as '$.items[0].name' leads to in a JSON document, as text. NULL if either is malformed.",
    params: { json: STRING, path: STRING },
    returns: STRING,
    infersNotNull: false,
    total: true,
    prepare() {
      const pathOf = lastUsed(parseJsonPath);
      return {
        row(text: string, pathText: string) {
          const [json, path] = [parseJson(text, LOOKUP_DIALECT), pathOf(pathText)];
          return json === undefined || path === undefined ? null : textAtPath(json, path);
        },
      };
    },
  }),
  scalar({
    name: 'json_array_length',
    summary: 'The number of elements in a JSON array, or NULL for anything else.',
    params: { json: STRING },
    returns: INT,
    total: true,
    row(text: string) {
      const json = parseJson(text, LOOKUP_DIALECT);
      return Array.isArray(json) ? json.length : null;
    },
  }),
  scalar({
    name: 'json_object_keys',
    summary: "The names of a JSON object's members, or NULL for anything else.",
    params: { json: STRING },
    returns: arrayType(STRING),
    total: true,
    row(text: string) {
      const json = parseJson(text, LOOKUP_DIALECT);
      return isJsonObject(json) ? json.members.map(([name]) => name) : null;
    },
  }),
  scalar({
    name: 'from_json',
    summary: "Reads a JSON document as a type such as 'a INT, b ARRAY<STRING>'. What does not fit is NULL.",
    params: { json: STRING, schema: STRING, options: OPTIONS },
    constants: (position) => position > 0,
    returns: ([, schema], context) => schemaOf(schema, context),
    columnName: ([json]) => `from_json(${json})`,
    prepare: ({ type, args }, context) => ({
      row: documentReader(type, formatOptions(args[2], 'from_json', context, JSON_OPTIONS)),
    }),
  }),
  scalar({
    name: 'to_json',
    summary: 'A struct, an array or a map as JSON. NULL fields are left out.',
    params: { value: ANY, options: OPTIONS },
    constants: (position) => position > 0,
    returns([{ type }]) {
      if (isNested(type)) return STRING;
      throw typeMismatch(
        'INVALID_JSON_SCHEMA',
        `to_json cannot take ${sqlTypeName(type)}.`,
        'Put the value in a struct or an array.',
      );
    },
    columnName: ([value]) => `to_json(${value})`,
    prepare: ({ args: [value, options] }, context) => ({
      row: jsonWriter(value.type, formatOptions(options, 'to_json', context, JSON_OPTIONS)),
    }),
  }),
  macro({
    name: 'schema_of_json',
    summary: 'The type, for from_json, of a sample document.',
    params: { json: STRING },
    constants: () => true,
    expand([sample], context) {
      const json = parseJson(String(constantValue(sample, 'schema_of_json', context)), RECORD_DIALECT);
      if (json === undefined)
        return fail('INVALID_JSON_RECORD_TYPE', 'The sample is not JSON.', 'Pass one whole document.');
      return literal(sqlTypeName(inferredType([json])), STRING);
    },
  }),
];
