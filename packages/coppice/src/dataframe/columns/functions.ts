import { describeFunctions, type FunctionDescription } from '@coppice/planner';
import type { Expression } from '@coppice/sql';
import { BUILT, callSyntax, identifier, nameSyntax } from '../plans/syntax.ts';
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
  asc(column: string | Col): SortOrder;
  desc(column: string | Col): SortOrder;
  count_distinct(...columns: readonly [string | Col, ...(string | Col)[]]): Col<bigint>;
  countDistinct: Helpers['count_distinct'];
  sum_distinct(column: string | Col): Col;
  create_map: RegistryFunctions['map'];
  trim: Trim;
  ltrim: Trim;
  rtrim: Trim;
  /** Calls any function by its name, such as one that was registered. A string names a column. */
  call_function(name: string, ...args: readonly Operand[]): Col;
}

/** The text comes first, where SQL has it last. As in PySpark, a string names a column in either place. */
type Trim = (text: Operand, characters?: Operand) => Col<string | null>;

export interface Functions extends Omit<RegistryFunctions, keyof Helpers>, Helpers {}

const HELPERS: Helpers = {
  col,
  lit,
  expr,
  when,
  asc: (column) => new Col(namedColumn(column)).asc(),
  desc: (column) => new Col(namedColumn(column)).desc(),
  count_distinct: (...columns) => call<bigint>('count', columns).distinct(),
  countDistinct: (...columns) => HELPERS.count_distinct(...columns),
  sum_distinct: (column) => call('sum', [column]).distinct(),
  create_map: (...keysAndValues) => call('map', keysAndValues),
  trim: trimming('trim'),
  ltrim: trimming('ltrim'),
  rtrim: trimming('rtrim'),
  call_function: (name, ...args) => call(name, args),
};

function trimming(name: string): Trim {
  return (text, characters) => call(name, characters === undefined ? [text] : [characters, text]);
}

function call<T>(name: string, args: readonly unknown[], entry?: FunctionDescription): Col<T> {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const syntaxOf = (arg: unknown, position: number): Expression => {
    if (typeof arg === 'function') return lambdaSyntax(arg as Lambda);
    const parameter = entry?.parameters.at(position) ?? entry?.parameters.at(-1);
    const isText = entry && parameter && takesText(entry.names[0], parameter);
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

let table: object | undefined;

function functionTable(): object {
  table ??= Object.fromEntries([
    ...describeFunctions()
      .filter(({ kind }) => kind !== 'table')
      .flatMap((entry) => entry.names.map((name) => [name, (...args: unknown[]) => call(name, args, entry)])),
    ...Object.entries(HELPERS),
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
