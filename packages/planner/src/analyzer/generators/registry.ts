import {
  ANY,
  type BindContext,
  cast,
  type Expr,
  evaluateConstant,
  isFoldable,
  literal,
  mapType,
  nameKey,
  resolveCall,
  resolveSubscript,
  rest,
  type Signature,
  STRING,
  sameShape,
  sqlTypeName,
  typeMismatch,
  typeRule,
  unsupported,
  VOID,
} from '@coppice/core';
import type { ExpressionContext } from '../context.ts';
import { fieldsOf, makeStruct, type NamedValue } from '../expressions/stars.ts';
import { TIME_WINDOW_PARAMS, timeWindowsOf } from './time-windows.ts';

/** A function that makes rows. Each one builds an array or a map, and says how an element becomes columns. */
export interface Generator extends Signature {
  /** One sentence, for the reference. */
  readonly summary: string;
  /** Without it, the first argument is the collection. */
  readonly collection?: (args: readonly Expr[], context: ExpressionContext) => Expr;
  readonly columns: (element: Expr, args: readonly Expr[]) => NamedValue[];
  /** Its first column counts the elements from 0. */
  readonly numbered?: true;
  /** An empty or NULL collection gives one row of NULLs. */
  readonly outer?: true;
}

const COLLECTION = typeRule('an array or a map', ({ kind }) => kind === 'array' || kind === 'map');
const STRUCTS = typeRule('an array of structs', (type) => type.kind === 'array' && type.element.kind === 'struct');
const MAX_STACKED_ROWS = 100_000;

const explode: Generator = {
  name: 'explode',
  summary: 'A row for each element of an array, as `col`, or for each entry of a map, as `key` and `value`.',
  params: { collection: COLLECTION },
  columns: (element, [{ type }]) => (type.kind === 'map' ? fieldsOf(element) : [{ name: 'col', expr: element }]),
};

const posexplode: Generator = {
  ...explode,
  name: 'posexplode',
  summary: 'The rows of `explode`, each after its position from 0, as `pos`.',
  numbered: true,
};

const inline: Generator = {
  name: 'inline',
  summary: 'A row for each struct in an array, with a column for each field.',
  params: { structs: STRUCTS },
  columns: fieldsOf,
};

const stack: Generator = {
  name: 'stack',
  summary: 'The values laid out in `n` rows, as `col0`, `col1` and so on. NULLs fill the last rows.',
  params: { n: ANY, value: ANY, values: rest(ANY) },
  collection([count, ...values], context) {
    const height = stackHeight(count, context);
    const width = Math.ceil(values.length / height);
    const types = Array.from({ length: width }, (_, j) => stackedType(values.filter((_value, i) => i % width === j)));
    const row = (i: number): NamedValue[] =>
      types.map((type, j) => ({ name: `col${j}`, expr: cast(values.at(i * width + j) ?? literal(null, type), type) }));
    return arrayOfRows(
      Array.from({ length: height }, (_, i) => row(i)),
      context,
    );
  },
  columns: fieldsOf,
};

/** json_tuple takes the JSON that get_json_object does. */
const AS_LOOKUP = literal(
  [
    ['allowNonNumericNumbers', 'false'],
    ['allowUnquotedControlChars', 'true'],
  ],
  mapType(STRING, STRING),
);

const jsonTuple: Generator = {
  name: 'json_tuple',
  summary: 'One row with the named members of a JSON object as text, as `c0`, `c1` and so on.',
  params: { json: ANY, name: ANY, names: rest(ANY) },
  unify(args) {
    if (args.every(({ type }) => type.kind === 'string')) return args;
    throw typeMismatch('NON_STRING_TYPE', 'Every argument of json_tuple must be a STRING.');
  },
  collection([json], context) {
    const members = resolveCall('from_json', [json, literal('map<string,string>', STRING), AS_LOOKUP], context);
    return resolveCall('array', [members], context);
  },
  columns: (members, [, ...names]) =>
    names.map((name, i) => ({ name: `c${i}`, expr: resolveSubscript(members, name) })),
};

const timeWindow: Generator = {
  name: 'window',
  summary:
    "A row for each span of a length such as '1 hour' that holds the time, as a struct `window` of `start` and `end`. It can be a key of GROUP BY.",
  params: TIME_WINDOW_PARAMS,
  collection: timeWindowsOf,
  columns: (span) => [{ name: 'window', expr: span }],
};

function outerForm(generator: Generator): Generator {
  const summary = `As \`${generator.name}\`, but an empty or NULL collection gives one row of NULLs.`;
  return { ...generator, name: `${generator.name}_outer`, summary, outer: true };
}

const GENERATORS: readonly Generator[] = [
  ...[explode, posexplode, inline].flatMap((generator) => [generator, outerForm(generator)]),
  stack,
  jsonTuple,
  timeWindow,
];

export function generators(): readonly Generator[] {
  return GENERATORS;
}

export function generatorNamed(name: string): Generator | undefined {
  return GENERATORS.find((generator) => generator.name === nameKey(name));
}

function arrayOfRows(rows: readonly (readonly NamedValue[])[], context: BindContext): Expr {
  const structs = rows.map((row) => makeStruct(row, context));
  return resolveCall('array', structs, context);
}

function stackHeight(count: Expr, context: BindContext): number {
  const hint = 'Pass the number of rows first, as a constant INT from 1 up.';
  if (count.type.kind !== 'int') throw typeMismatch('UNEXPECTED_INPUT_TYPE', 'The n of stack must be an INT.', hint);
  if (!isFoldable(count)) throw typeMismatch('NON_FOLDABLE_INPUT', 'The n of stack cannot depend on the row.', hint);
  const height = Number(evaluateConstant(count, context));
  if (height < 1) throw typeMismatch('VALUE_OUT_OF_RANGE', 'stack must make at least one row.', hint);
  if (height > MAX_STACKED_ROWS) throw unsupported(`a stack of more than ${MAX_STACKED_ROWS} rows`);
  return height;
}

function stackedType(values: readonly Expr[]): Expr['type'] {
  const [first = VOID, ...others] = values.map(({ type }) => type).filter(({ kind }) => kind !== 'void');
  const other = others.find((type) => !sameShape(type, first));
  if (!other) return first;
  throw typeMismatch(
    'STACK_COLUMN_DIFF_TYPES',
    `A column of stack mixes ${sqlTypeName(first)} and ${sqlTypeName(other)}.`,
  );
}
