import type { ParameterDescription } from '@coppice/core';
import { describeFunctions, type FunctionDescription } from '@coppice/planner';
import type { Expression } from '@coppice/sql';
import { isRecord } from '../../values/infer.ts';
import { broadcast } from '../dataframe.ts';
import { withOptions } from '../options.ts';
import { BUILT, callSyntax, identifier, nameSyntax } from '../plans/syntax.ts';
import { lacksSeed, newSeed } from '../seeds.ts';
import { col, expr, lit, when } from './basics.ts';
import { Col, namedColumn, type Operand, operand, type SortOrder } from './col.ts';
import type { RegistryFunctions } from './function-types.ts';
import { takesText } from './string-arguments.ts';

/** Those of Spark's functions that SQL has no call for, or calls with other arguments. */
interface Helpers {
  readonly col: typeof col;
  readonly lit: typeof lit;
  readonly expr: typeof expr;
  readonly when: typeof when;
  readonly broadcast: typeof broadcast;
  asc: Ordering;
  asc_nulls_first: Ordering;
  asc_nulls_last: Ordering;
  desc: Ordering;
  desc_nulls_first: Ordering;
  desc_nulls_last: Ordering;
  count_distinct(...columns: readonly [string | Col, ...(string | Col)[]]): Col<bigint>;
  count_distinct(columns: readonly (string | Col)[]): Col<bigint>;
  countDistinct: Helpers['count_distinct'];
  sum_distinct(column: string | Col): Col;
  create_map: RegistryFunctions['map'];
  trim: Trim;
  ltrim: Trim;
  rtrim: Trim;
  /** Calls any function by its name, such as one that was registered. A string names a column. */
  call_function(name: string, ...args: readonly Operand[]): Col;
}

type Ordering = (column: string | Col) => SortOrder;

/** The text comes first, where SQL has it last. As in PySpark, a string names a column in either place. */
type Trim = (text: Operand, characters?: Operand) => Col<string | null>;

export interface Functions extends Omit<RegistryFunctions, keyof Helpers>, Helpers {}

const HELPERS: Helpers = {
  col,
  lit,
  expr,
  when,
  broadcast,
  asc: ordering('asc'),
  asc_nulls_first: ordering('asc', 'first'),
  asc_nulls_last: ordering('asc', 'last'),
  desc: ordering('desc'),
  desc_nulls_first: ordering('desc', 'first'),
  desc_nulls_last: ordering('desc', 'last'),
  count_distinct: countDistinct,
  countDistinct,
  sum_distinct: (column) => call('sum', [column]).distinct(),
  create_map: (...keysAndValues) => registryCall('map', keysAndValues),
  trim: trimming('trim'),
  ltrim: trimming('ltrim'),
  rtrim: trimming('rtrim'),
  call_function: (name, ...args) => call(name, args),
};

/** PySpark calls these by another name, after which their columns are named. */
const RENAMED: Pick<RegistryFunctions, 'mean' | 'pow' | 'log'> = {
  mean: (...args) => registryCall('avg', args),
  pow: (...args) => registryCall('power', args),
  log: (...args) => registryCall(args.at(1) === undefined ? 'ln' : 'log', args),
};

function countDistinct(...columns: readonly unknown[]): Col<bigint> {
  return registryCall<bigint>('count', columns).distinct();
}

function ordering(direction: 'asc' | 'desc', nulls?: 'first' | 'last'): Ordering {
  return (column) => new Col(namedColumn(column))[direction](nulls);
}

function trimming(name: string): Trim {
  return (text, characters) => call(name, characters === undefined ? [text] : [characters, text]);
}

function registryCall<T>(name: string, args: readonly unknown[]): Col<T> {
  return call(name, args, registry().get(name));
}

/** As in PySpark's `array(['a', 'b'])`, one array may list all the columns of a function that takes any number. */
function withListSpread(name: string, args: unknown[], parameters: readonly ParameterDescription[]): unknown[] {
  const list = args.at(-1);
  const isOnlyColumn = parameters.findIndex((parameter) => !takesText(name, parameter)) === args.length - 1;
  const isList = Array.isArray(list) && isOnlyColumn && parameters.at(-1)?.arity === 'rest';
  return isList ? [...args.slice(0, -1), ...list] : args;
}

function call<T>(name: string, args: readonly unknown[], entry?: FunctionDescription): Col<T> {
  const defined = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const given = withListSpread(name, defined, entry?.parameters ?? []);
  // As in Spark, the seed is picked now, so that every action draws the same numbers.
  if (lacksSeed(name, given.length)) given.push(newSeed());
  const syntaxOf = (arg: unknown, position: number): Expression => {
    if (typeof arg === 'function') return lambdaSyntax(arg as Lambda);
    const parameter = entry?.parameters.at(position) ?? entry?.parameters.at(-1);
    if (parameter?.name === 'options' && isRecord(arg)) return operand(new Map(Object.entries(withOptions({}, arg))));
    const isText = parameter && takesText(name, parameter);
    return typeof arg === 'string' && !isText ? namedColumn(arg) : operand(arg);
  };
  return new Col(callSyntax(name, given.map(syntaxOf)));
}

type Lambda = (...args: Col[]) => Operand;

let openLambdas = 0;

/** The function runs once, now, on columns that stand for its parameters. Those of nested ones have other names. */
function lambdaSyntax(body: Lambda): Expression {
  const names = Array.from({ length: Math.max(1, body.length) }, (_, i) => `lambda_${openLambdas}_${i}`);
  openLambdas++;
  try {
    const result = operand(body(...names.map((name) => new Col(nameSyntax(name)))));
    return { kind: 'lambda', params: names.map(identifier), body: result, span: BUILT };
  } finally {
    openLambdas--;
  }
}

let entries: ReadonlyMap<string, FunctionDescription> | undefined;

function registry(): ReadonlyMap<string, FunctionDescription> {
  entries ??= new Map(
    describeFunctions()
      .filter(({ kind }) => kind !== 'table')
      .flatMap((entry) => entry.names.map((name) => [name, entry] as const)),
  );
  return entries;
}

let table: object | undefined;

function functionTable(): object {
  table ??= Object.fromEntries([
    ...Array.from(registry().keys(), (name) => [name, (...args: unknown[]) => registryCall(name, args)]),
    ...Object.entries({ ...RENAMED, ...HELPERS }),
  ]);
  return table as object;
}

/** Every SQL function, under its SQL name. They are read from the registry on first use, not on import. */
export const functions: Functions = new Proxy({} as Functions, {
  get: (_, name) => Reflect.get(functionTable(), name),
  has: (_, name) => name in functionTable(),
  ownKeys: () => Reflect.ownKeys(functionTable()),
  getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(functionTable(), name),
});
