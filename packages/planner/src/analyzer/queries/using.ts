import {
  allOf,
  CoppiceError,
  type Expr,
  nameKey,
  resolveCoalesce,
  resolveComparison,
  suggestName,
} from '@coppice/core';
import type { Identifier } from '@coppice/sql';
import { extend } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import type { JoinSide, JoinType, NamedExpr } from '../../logical/plan.ts';
import { at, located } from '../context.ts';
import { type Binding, Scope, type Source } from '../scope.ts';
import { itemFor } from './projection.ts';

// USING and NATURAL: joins on columns of the same name, which the result shows once.

export function commonNames(left: Scope, right: Scope): string[] {
  const unmatched = new Set(right.bindings.map(({ name }) => nameKey(name)));
  return left.bindings.map(({ name }) => name).filter((name) => unmatched.delete(nameKey(name)));
}

export function usingCondition(names: readonly Identifier[], left: Scope, right: Scope): Expr {
  return allOf(
    names.map((name) => {
      const key = (scope: Scope, side: JoinSide): Expr => located(keyOf(name, scope, side).column, name.span);
      return at(name.span, () => resolveComparison('=', key(left, 'left'), key(right, 'right')));
    }),
  );
}

/** Puts one column for each key first. Those that it stands for can still be named with their table. */
export function mergeKeys(
  { plan, scope }: Source,
  sides: Readonly<Record<JoinSide, Scope>>,
  names: readonly Identifier[],
  type: JoinType,
  ids: ColumnIds,
): Source {
  const coalesced: NamedExpr[] = [];
  const replaced = new Set<Binding>();
  const keys = names.map((name): Binding => {
    const left = keyOf(name, sides.left, 'left');
    replaced.add(left);
    if (type === 'semi' || type === 'anti') return left;
    const right = keyOf(name, sides.right, 'right');
    replaced.add(right);
    if (type !== 'full') return type === 'right' ? right : left;
    const item = itemFor({ name: left.name, expr: resolveCoalesce([left.column, right.column]) }, ids);
    coalesced.push({ column: item.column, expr: item.expr });
    return item.binding;
  });
  const others = scope.bindings.filter((binding) => !replaced.has(binding));
  const shown = new Set(keys);
  const hidden = [...replaced].filter((binding) => !shown.has(binding));
  return {
    plan: extend(plan, coalesced),
    scope: new Scope([...keys, ...others], 'columns', [...hidden, ...scope.hidden]),
  };
}

function keyOf({ text, span }: Identifier, scope: Scope, side: JoinSide): Binding {
  const binding = scope.named(text).at(0);
  if (binding) return binding;
  const names = scope.bindings.map(({ name }) => name);
  throw new CoppiceError({
    code: 'UNRESOLVED_USING_COLUMN_FOR_JOIN',
    message: `The ${side} side of the join has no column named "${text}".`,
    span,
    hint: suggestName(text, names, 'Columns there'),
  });
}
