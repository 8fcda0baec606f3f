import { type ColumnRef, CoppiceError, nameKey, type Span, type Steps } from '@coppice/core';
import type { Expression } from '@coppice/sql';
import type { ColumnIds } from '../../logical/context.ts';
import { at } from '../context.ts';
import { bind } from '../expressions/bind.ts';
import type { Environment } from '../expressions/environment.ts';
import { columnName } from '../expressions/names.ts';
import { expandStar, type NamedValue } from '../expressions/stars.ts';
import { bindGenerator, withAliases } from '../generators/generation.ts';
import { generatorNamed } from '../generators/registry.ts';
import { dotted, findName, Scope } from '../scope.ts';
import { type Item, itemFor } from './projection.ts';
import type { Generation } from './row-steps.ts';

export interface SelectItem extends Item {
  readonly span: Span;
}

export interface SelectList {
  readonly items: readonly SelectItem[];
  /** Those of the items that are generators. */
  readonly generations: readonly Generation[];
  /** The aliases of generators, which GROUP BY cannot see. */
  readonly generated: Scope;
}

/** Binds the items from left to right. One may use the alias of an earlier one, unless the input has that name. */
export function* bindSelectList(list: readonly Expression[], outer: Environment): Steps<SelectList> {
  const { context, input } = outer;
  const aliases = new Scope([], 'lateral');
  const generated = new Scope();
  const environment = { ...outer, scopes: [input, generated, aliases, ...outer.scopes.slice(1)] };
  const toItem = outer.grouping ? nullableItems(context.ids) : (value: NamedValue): Item => itemFor(value, context.ids);
  const generations: Generation[] = [];
  function* itemsOf(syntax: Expression): Steps<Item[]> {
    if (syntax.kind === 'star') return at(syntax.span, () => expandStar(syntax, input, context)).map(toItem);
    const [call, names] = syntax.kind === 'alias' ? [syntax.input, syntax.names] : [syntax, []];
    const generator = call.kind === 'call' && !call.over && generatorNamed(call.name.text);
    if (!generator) {
      const item = toItem(yield* bindValue(syntax, environment));
      if (syntax.kind === 'alias') aliases.add(item.binding);
      return [item];
    }
    const { step, values } = yield* bindGenerator(generator, call, environment);
    generations.push(step);
    const items = withAliases(values, names, syntax.span).map(toItem);
    if (syntax.kind === 'alias') for (const { binding } of items) generated.add(binding);
    return items;
  }
  const items: SelectItem[] = [];
  for (const syntax of list) {
    for (const item of yield* itemsOf(syntax)) items.push({ span: syntax.span, ...item });
    yield;
  }
  return { items, generations, generated };
}

export function* bindValue(syntax: Expression, environment: Environment): Steps<NamedValue> {
  const expr = yield* bind(syntax, environment);
  if (syntax.kind === 'alias' && syntax.names.length > 1) {
    const message = 'This expression is one column, but has several names.';
    throw new CoppiceError({
      code: 'MULTI_ALIAS_WITHOUT_GENERATOR',
      message,
      span: syntax.span,
      hint: 'Give it one alias.',
    });
  }
  const match = syntax.kind === 'name' && expr.kind === 'column' ? findName(syntax, [environment.input]) : undefined;
  return { name: yield* columnName(syntax, environment), expr, binding: match?.binding };
}

/** With grouping sets a key can be NULL, so even a plain column is not the input's. */
function nullableItems(ids: ColumnIds): (value: NamedValue) => Item {
  const copies = new Map<number, ColumnRef>();
  return ({ name, expr, binding }) => {
    const column = (binding && copies.get(binding.column.id)) ?? ids.newColumn(name, expr.type);
    if (binding) copies.set(binding.column.id, column);
    return { column, expr, binding: { qualifier: [], ...binding, column, name } };
  };
}

/** The item that a bare INT in GROUP BY or ORDER BY stands for. */
export function itemAtPosition<T>(syntax: Expression, items: readonly T[], clause: 'GROUP' | 'ORDER'): T | undefined {
  const position = syntax.kind === 'number' && /^-?\d+$/.test(syntax.text) ? Number(syntax.text) : undefined;
  if (position === undefined || position !== (position | 0)) return undefined;
  if (position >= 1 && position <= items.length) return items[position - 1];
  throw new CoppiceError({
    code: `${clause}_BY_POS_OUT_OF_RANGE`,
    message: `${clause} BY ${position} names a position that the select list does not have.`,
    span: syntax.span,
    hint: `Positions run from 1 to ${items.length}.`,
  });
}

/** Whether a clause is the word ALL alone, and no column has that name. */
export function meansAll(clause: readonly Expression[], scopes: readonly Scope[]): boolean {
  const [first] = clause;
  return (
    clause.length === 1 && first.kind === 'name' && nameKey(dotted(first.parts)) === 'all' && !findName(first, scopes)
  );
}
