import {
  allOf,
  and,
  anyOf,
  type ColumnRef,
  type DataType,
  type Expr,
  INT,
  isFloating,
  isNotNull,
  isNumeric,
  literal,
  not,
  resolveCall,
  resolveCase,
  resolveCast,
  resolveCoalesce,
  resolveComparison,
  unsupported,
} from '@coppice/core';
import type { DropNulls, FillNulls, NameSyntax, ReplaceValues } from '@coppice/sql';
import type { QueryContext } from '../context.ts';
import { bindLiteral } from '../expressions/literals.ts';
import { matchedValue, valueOfBinding } from '../expressions/stars.ts';
import { type Binding, type Match, type Scope, type Source, unresolvedColumn } from '../scope.ts';
import { projectValues } from './projection.ts';

// A DataFrame's `na`. As in Spark, NaN is as missing as NULL is.

export function dropNulls(source: Source, { columns, keep }: DropNulls, context: QueryContext): Source {
  const { scope, plan } = source;
  const values =
    columns?.map((name) => matchedValue(matchOf(name, scope))) ?? scope.bindings.map((each) => each.column);
  const tests = values.map((value) => isPresent(value, context));
  return { ...source, plan: { kind: 'filter', condition: atLeast(keep ?? tests.length, tests, context), input: plan } };
}

export function fillNulls(source: Source, { fills }: FillNulls, context: QueryContext): Source {
  const filled = new Map<Binding, Expr>();
  for (const { columns, value, converts } of fills) {
    const constant = bindLiteral(value, context);
    for (const binding of wholeColumns(columns, source.scope)) {
      if (converts || isAlike(constant.type, binding.column.type))
        filled.set(binding, orElse(binding.column, constant, context));
    }
  }
  return withChanged(source, filled, context);
}

export function replaceValues(source: Source, { columns, pairs }: ReplaceValues, context: QueryContext): Source {
  const constants = pairs.toReversed().map(({ from, to }) => [bindLiteral(from, context), bindLiteral(to, context)]);
  const replaced = new Map<Binding, Expr>();
  for (const binding of wholeColumns(columns, source.scope)) {
    const { column } = binding;
    const branches = constants
      .filter(([from]) => isAlike(from.type, column.type))
      .map(([from, to]) => ({ when: resolveComparison('=', column, from), result: resolveCast(to, column.type) }));
    if (branches.length > 0) replaced.set(binding, resolveCase(branches, column, 'case'));
  }
  return withChanged(source, replaced, context);
}

function withChanged(source: Source, changed: ReadonlyMap<Binding, Expr>, context: QueryContext): Source {
  const values = source.scope.bindings.map((binding) => {
    const expr = changed.get(binding);
    return expr ? { name: binding.name, expr } : valueOfBinding(binding);
  });
  return { ...source, ...projectValues(values, source.plan, context.ids) };
}

function matchOf(name: NameSyntax, scope: Scope): Match {
  const match = scope.find(name);
  if (!match) throw unresolvedColumn(name, [scope]);
  return match;
}

function wholeColumns(names: readonly NameSyntax[] | undefined, scope: Scope): readonly Binding[] {
  if (!names) return scope.bindings;
  return names.map((name) => {
    const { binding, fields } = matchOf(name, scope);
    if (fields.length > 0) throw unsupported('changing a field of a struct', name.span, 'Rebuild it with withColumn.');
    return binding;
  });
}

function isPresent(value: Expr, context: QueryContext): Expr {
  return isFloating(value.type) ? and(isNotNull(value), not(resolveCall('isnan', [value], context))) : isNotNull(value);
}

/** AND and OR where they will do, since those can prune. */
function atLeast(count: number, tests: readonly Expr[], context: QueryContext): Expr {
  if (count === tests.length) return allOf(tests);
  if (count === 1) return anyOf(tests);
  const ones = tests.map((test) => resolveCast(test, INT));
  return resolveComparison('>=', sumOf([literal(0, INT), ...ones], context), literal(count, INT));
}

/** By halves, so that thousands of columns make a shallow tree. */
function sumOf(terms: readonly Expr[], context: QueryContext): Expr {
  if (terms.length === 1) return terms[0];
  const halves = [terms.slice(0, terms.length >> 1), terms.slice(terms.length >> 1)];
  return resolveCall(
    '+',
    halves.map((half) => sumOf(half, context)),
    context,
  );
}

function isAlike(value: DataType, column: DataType): boolean {
  return isNumeric(value) ? isNumeric(column) : value.kind === column.kind;
}

function orElse(column: ColumnRef, constant: Expr, context: QueryContext): Expr {
  const replacement = resolveCast(constant, column.type);
  if (!isFloating(column.type)) return resolveCoalesce([column, replacement]);
  return resolveCase([{ when: isPresent(column, context), result: column }], replacement, 'if');
}
