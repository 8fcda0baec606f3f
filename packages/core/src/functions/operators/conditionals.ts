import { unify } from '../../coercion/implicit.ts';
import { listTypes, sqlTypeName, typeMismatch } from '../../coercion/mismatch.ts';
import { cast, isNotNull, isNull, literal, not } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { resolveCase, resolveCast, resolveCoalesce, resolveComparison } from '../../expressions/resolve.ts';
import * as types from '../../types/data-type.ts';
import { compareValues, type Value } from '../../types/value.ts';
import { firstType, macro, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { ANY, ORDERABLE, rest, typeRule } from '../signature.ts';

const FLOATING = typeRule('a floating-point number', types.isFloating, types.DOUBLE);
const ZERO = literal(0, types.INT);

function ifElse(when: Expr, result: Expr, otherwise: Expr): Expr {
  return resolveCase([{ when, result }], otherwise, 'if');
}

function nullIf(value: Expr, unwanted: Expr): Expr {
  return ifElse(resolveComparison('=', value, unwanted), literal(null, value.type), value);
}

function extreme(name: string, summary: string, wanted: number): Primitive {
  return scalar({
    name,
    summary,
    params: { first: ORDERABLE, second: ORDERABLE, more: rest(ORDERABLE) },
    unify(args) {
      const kinds = new Set(args.map((arg) => arg.type.kind).filter((kind) => kind !== 'void'));
      if (kinds.has('string') && kinds.size > 1) {
        throw typeMismatch('DATA_DIFF_TYPES', `${name} cannot order text among other types: ${listTypes(args)}.`);
      }
      return unify(args, `The arguments of ${name}`);
    },
    returns: firstType,
    nulls: 'handled',
    total: true,
    row: (...values: Value[]) =>
      values.reduce((best, value) =>
        value !== null && (best === null || compareValues(value, best) === wanted) ? value : best,
      ),
  });
}

const CAST_TARGETS = [
  types.BOOLEAN,
  types.TINYINT,
  types.SMALLINT,
  types.INT,
  types.BIGINT,
  types.FLOAT,
  types.DOUBLE,
  types.decimalType(10, 0),
  types.STRING,
  types.BINARY,
  types.DATE,
  types.TIMESTAMP,
];

export const CONDITIONALS: readonly ScalarFunction[] = [
  macro({
    name: 'coalesce',
    summary: 'The first argument that is not NULL.',
    params: { first: ANY, more: rest(ANY) },
    expand: resolveCoalesce,
  }),
  macro({
    name: 'nvl',
    aliases: ['ifnull'],
    summary: 'The value, or a fallback if it is NULL.',
    params: { value: ANY, fallback: ANY },
    expand: resolveCoalesce,
  }),
  macro({
    name: 'nvl2',
    summary: 'One result if the value is not NULL, and another if it is.',
    params: { value: ANY, ifPresent: ANY, ifNull: ANY },
    expand: ([value, ifPresent, ifNull]) => ifElse(isNotNull(value), ifPresent, ifNull),
  }),
  macro({
    name: 'if',
    summary: 'One result if the condition is true, and another otherwise.',
    params: { condition: ANY, ifTrue: ANY, otherwise: ANY },
    columnName: (args) => `(IF(${args.join(', ')}))`,
    expand: ([condition, ifTrue, otherwise]) => ifElse(condition, ifTrue, otherwise),
  }),
  macro({
    name: 'nullif',
    summary: 'The value, or NULL if it equals another.',
    params: { value: ANY, unwanted: ANY },
    repeatsFirst: true,
    expand: ([a, b]) => nullIf(a, b),
  }),
  macro({
    name: 'nullifzero',
    summary: 'The value, or NULL if it is zero.',
    params: { value: ANY },
    repeatsFirst: true,
    expand: ([value]) => nullIf(value, ZERO),
  }),
  macro({
    name: 'zeroifnull',
    summary: 'The value, or zero if it is NULL.',
    params: { value: ANY },
    expand: ([value]) => resolveCoalesce([value, ZERO]),
  }),
  macro({
    name: 'isnull',
    summary: 'Whether the value is NULL.',
    params: { value: ANY },
    columnName: ([v]) => `(${v} IS NULL)`,
    expand: ([v]) => isNull(v),
  }),
  macro({
    name: 'isnotnull',
    summary: 'Whether the value is not NULL.',
    params: { value: ANY },
    columnName: ([value]) => `(${value} IS NOT NULL)`,
    expand: ([value]) => isNotNull(value),
  }),
  macro({
    name: 'equal_null',
    summary: 'Equality under which NULL equals NULL.',
    params: { left: ANY, right: ANY },
    expand: ([a, b]) => resolveComparison('<=>', a, b),
  }),
  scalar({
    name: 'isnan',
    summary: 'Whether the value is NaN. NULL is not.',
    params: { value: FLOATING },
    returns: types.BOOLEAN,
    nulls: 'handled',
    total: true,
    row: (value: number | null) => Number.isNaN(value),
  }),
  scalar({
    name: 'nanvl',
    summary: 'The value, or a fallback if it is NaN.',
    params: { value: FLOATING, fallback: FLOATING },
    unify: (args) =>
      args.every((arg) => arg.type.kind === 'float') ? args : args.map((arg) => cast(arg, types.DOUBLE)),
    returns: firstType,
    nulls: 'handled',
    total: true,
    row: (value: number | null, fallback: number | null) => (Number.isNaN(value) ? fallback : value),
  }),
  extreme('greatest', 'The largest argument, ignoring NULLs.', 1),
  extreme('least', 'The smallest argument, ignoring NULLs.', -1),
  macro({
    name: 'not',
    summary: 'The operator NOT, as a function.',
    params: { condition: types.BOOLEAN },
    columnName: ([condition]) => `(NOT ${condition})`,
    expand: ([condition]) => not(condition),
  }),
  macro({
    name: 'typeof',
    summary: "The name of the value's type.",
    params: { value: ANY },
    expand: ([v]) => literal(types.typeName(v.type), types.STRING),
  }),
  ...CAST_TARGETS.map((type) =>
    macro({
      name: type.kind,
      summary: `Casts to ${sqlTypeName(type)}.`,
      params: { value: ANY },
      columnName: ([value]) => value,
      expand: ([value]) => resolveCast(value, type),
    }),
  ),
];
