import { unify } from '../../coercion/implicit.ts';
import { typeMismatch } from '../../coercion/mismatch.ts';
import { literal } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { newInt32s } from '../../memory/scratch.ts';
import { arrayType, INT, STRING, structType, VOID } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { adjacentRanges } from '../../vectors/build.ts';
import { flatten, take } from '../../vectors/take.ts';
import { isNullAt, type ListVector, type Vector } from '../../vectors/vector.ts';
import { callOf } from '../call.ts';
import { constantText } from '../constant.ts';
import { macro, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { checkArrayLength } from '../limits.ts';
import { ANY, rest } from '../signature.ts';
import { countIn } from '../work.ts';
import { checkedEntries, checkedMapType } from './elements.ts';

/** The items at even places, or at odd ones. */
function alternate<Item>(items: readonly Item[], first: 0 | 1): Item[] {
  return items.filter((_, i) => i % 2 === first);
}

function checkPairs(args: readonly Expr[], name: string, pair: string): void {
  if (args.length % 2 === 0) return;
  fail('WRONG_NUM_ARGS.WITHOUT_SUGGESTION', `${name} cannot take an odd number of arguments.`, `Pass ${pair} in turn.`);
}

function unifyAll(args: readonly Expr[], subject: string): readonly Expr[] {
  return args.length === 0 ? args : unify(args, subject);
}

/** The name that a value brings to a struct, if it is a column or a field. */
export function ownName(arg: Expr): string | undefined {
  return arg.kind === 'column' || arg.kind === 'field' ? arg.name : undefined;
}

const BUILDS = { nulls: 'handled', total: true } as const;

const namedStruct = scalar({
  ...BUILDS,
  name: 'named_struct',
  summary: 'A struct from names and values in turn.',
  params: { nameOrValue: rest(ANY) },
  constants: (position) => position % 2 === 0,
  returns(args) {
    checkPairs(args, 'named_struct', 'names and values');
    const values = alternate(args, 1);
    const fields = alternate(args, 0).map((arg, i) => {
      const name = constantText(arg);
      if (name !== undefined) return { name, type: values[i].type };
      throw typeMismatch(
        'CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING',
        `The name of field ${i + 1} is not constant text.`,
        'Put it in quotes.',
      );
    });
    return structType(fields);
  },
  prepare: ({ type }) => ({
    row: (...args: Value[]) => alternate(args, 1),
    vector: (args, length) => ({ kind: 'struct', type, length, valid: null, fields: alternate(args, 1) }),
  }),
});

export const CONSTRUCTORS: readonly ScalarFunction[] = [
  namedStruct,
  macro({
    name: 'struct',
    summary: 'A struct of the values. A column keeps its name, and any other value is col1, col2 and so on.',
    params: { value: rest(ANY) },
    expand(values, context) {
      const args = values.flatMap((value, i) => [literal(ownName(value) ?? `col${i + 1}`, STRING), value]);
      return callOf(namedStruct, args, context, 'struct');
    },
  }),
  scalar({
    ...BUILDS,
    name: 'array',
    summary: 'An array of the values.',
    params: { element: rest(ANY) },
    unify: (args) => unifyAll(args, 'The elements of an array'),
    returns: (args) => arrayType(args.at(0)?.type ?? VOID),
    row: (...elements: Value[]) => elements,
  }),
  scalar({
    name: 'map',
    summary: 'A map from keys and values in turn.',
    params: { keyOrValue: rest(ANY) },
    unify(args, name) {
      checkPairs(args, name, 'keys and values');
      const values = unifyAll(alternate(args, 1), 'The values of a map');
      return unifyAll(alternate(args, 0), 'The keys of a map').flatMap((key, i) => [key, values[i]]);
    },
    returns: (args) => checkedMapType(args.at(0)?.type ?? VOID, args.at(1)?.type ?? VOID),
    nulls: 'handled',
    row: (...args: Value[]) => checkedEntries(alternate(args, 0).map((key, i) => [key, args[2 * i + 1]])),
  }),
  scalar({
    name: 'array_repeat',
    summary: 'An array that holds one value several times.',
    params: { element: ANY, count: INT },
    returns: ([element]) => arrayType(element.type),
    nulls: 'handled',
    row(element: Value, count: number | null) {
      if (count === null) return null;
      checkArrayLength('array_repeat', count);
      return new Array<Value>(Math.max(0, count)).fill(element);
    },
    vector: repeatedLists,
    work: ([element, count], sizeOf) => Math.max(1, sizeOf(element)) * countIn(count),
  }),
];

function repeatedLists([element, count]: readonly Vector[], length: number): ListVector | undefined {
  const counts = flatten(count);
  if (counts.kind !== 'int32') return undefined;
  const { starts, ends } = adjacentRanges(length, (row) => {
    if (isNullAt(counts, row)) return 0;
    checkArrayLength('array_repeat', counts.values[row]);
    return Math.max(0, counts.values[row]);
  });
  const rows = newInt32s(ends[length - 1]);
  for (let row = 0; row < length; row++) rows.fill(row, starts[row], ends[row]);
  const elements = take(element, rows);
  return { kind: 'list', type: arrayType(element.type), length, valid: counts.valid, elements, starts, ends };
}
