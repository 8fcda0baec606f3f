import {
  type BindContext,
  type ColumnRef,
  CoppiceError,
  columnRef,
  type Expr,
  isNumeric,
  literal,
  resolveCall,
  resolveField,
  type Span,
  STRING,
  suggestName,
  typeName,
} from '@coppice/core';
import type { Expression, NameSyntax, StarSyntax } from '@coppice/sql';
import { at, type ExpressionContext } from '../context.ts';
import { type Binding, dotted, type Match, Scope, unresolvedColumn } from '../scope.ts';

/** A value with the name that it has as a column or as a field. */
export interface NamedValue {
  readonly name: string;
  readonly expr: Expr;
  /** Present when the value is a column of the input, unchanged. */
  readonly binding?: Binding;
}

export function makeStruct(values: readonly NamedValue[], context: BindContext): Expr {
  const args = values.flatMap(({ name, expr }) => [literal(name, STRING), expr]);
  return resolveCall('named_struct', args, context);
}

/** The column that a name matched, or the field inside it. */
export function matchedValue({ binding, fields }: Match): Expr {
  return fields.reduce<Expr>((input, { text, span }) => at(span, () => resolveField(input, text)), binding.column);
}

export function expandStar(star: StarSyntax, input: Scope, context: ExpressionContext): NamedValue[] {
  const values = starredValues(star, input, context.outer?.scopes ?? []);
  return star.except.length === 0 ? values : without(values, star.except, context);
}

function starredValues({ qualifier, label, span }: StarSyntax, input: Scope, outer: readonly Scope[]): NamedValue[] {
  if (qualifier.length === 0)
    return (label === undefined ? input.bindings : input.labelled(label, span)).map(valueOfBinding);
  if (label !== undefined) {
    const struct = input.find({ parts: qualifier, label, span });
    if (struct) return fieldsOf(matchedValue(struct));
    throw unresolvedColumn({ parts: qualifier, label, span }, [input]);
  }
  for (const scope of [input, ...outer]) {
    const bindings = scope.qualifiedBy(qualifier);
    if (bindings.length > 0) {
      return bindings.map(
        scope === input ? valueOfBinding : ({ name, column }): NamedValue => ({ name, expr: column }),
      );
    }
    const match = scope.find({ parts: qualifier, span });
    if (match) return fieldsOf(matchedValue(match));
  }
  const tables = new Set(input.bindings.flatMap((binding) => binding.qualifier.slice(-1)));
  throw new CoppiceError({
    code: 'CANNOT_RESOLVE_STAR_EXPAND',
    message: `There is no table or struct named "${dotted(qualifier)}".`,
    span,
    hint: suggestName(dotted(qualifier), [...tables], 'Tables here'),
  });
}

/** Makes `sum(a), sum(b)` of a DataFrame's `sum()`. */
export function forEachNumber(items: readonly Expression[], { bindings }: Scope): Expression[] {
  return items.flatMap((item): Expression | Expression[] => {
    if (item.kind !== 'call' || !item.args.some((arg) => arg.kind === 'star' && arg.eachNumber)) return item;
    const { span } = item;
    return bindings
      .filter(({ column }) => isNumeric(column.type))
      .map(({ name }) => ({ ...item, args: [{ kind: 'name', parts: [{ text: name, span }], span }] }));
  });
}

/** Spark gives a row without columns. */
export function noNumbers(span: Span): CoppiceError {
  const message = 'There is no numeric column to aggregate, and no key.';
  return new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, span, hint: 'Name the columns to aggregate.' });
}

export function valueOfBinding(binding: Binding): NamedValue {
  return { name: binding.name, expr: binding.column, binding };
}

export function fieldsOf(input: Expr): NamedValue[] {
  if (input.type.kind === 'struct') {
    return input.type.fields.map(({ name, type }, index) => ({
      name,
      expr: { kind: 'field', type, input, index, name },
    }));
  }
  throw new CoppiceError({
    code: 'INVALID_USAGE_OF_STAR_OR_REGEX',
    message: `Only a table or a struct has parts to expand, and this is ${typeName(input.type).toUpperCase()}.`,
    hint: 'Leave out the star.',
  });
}

/** Drops the named values. Naming a field rebuilds its struct without it. */
export function without(
  values: readonly NamedValue[],
  names: readonly NameSyntax[],
  context: ExpressionContext,
): NamedValue[] {
  // Each value stands in the scope as a column whose id is its position.
  const standIn = ({ name, expr }: NamedValue, id: number): ColumnRef => columnRef(id, name, expr.type);
  const scope = new Scope(
    values.map((value, i) => ({
      column: standIn(value, i),
      name: value.name,
      qualifier: value.binding?.qualifier ?? [],
    })),
  );
  const dropped = new Map<number, NameSyntax[]>();
  for (const name of names) {
    const match = scope.find(name);
    if (!match) throw unresolvedColumn(name, [scope]);
    const inner = dropped.get(match.binding.column.id) ?? [];
    if (inner.length > 0 && (match.fields.length === 0 || inner[0].parts.length === 0)) throw overlapping(name);
    dropped.set(match.binding.column.id, [...inner, { ...name, parts: match.fields }]);
  }
  return values.flatMap((value, i) => {
    const inner = dropped.get(i);
    if (!inner) return [value];
    if (inner[0].parts.length === 0) return [];
    return [{ name: value.name, expr: makeStruct(without(fieldsOf(value.expr), inner, context), context) }];
  });
}

function overlapping({ parts, span }: NameSyntax): CoppiceError {
  const message = `"${dotted(parts)}" is left out twice.`;
  return new CoppiceError({
    code: 'EXCEPT_OVERLAPPING_COLUMNS',
    message,
    span,
    hint: 'List each column or field once.',
  });
}
