import {
  BOOLEAN,
  cast,
  columnRef,
  compare,
  type Expr,
  evaluateConstant,
  isNumeric,
  type Literal,
  literal,
  type Span,
  STRING,
  unsupported,
  type Value,
  valueToString,
} from '@coppice/core';
import { type LakeTable, NULL_PARTITION } from '@coppice/scanner';
import type { Expression, PartitionValue } from '@coppice/sql';
import { constantOf } from '../session/constant.ts';
import type { StatementContext } from '../session/context.ts';
import { checkDistinct, columnFinder } from '../writing/columns.ts';
import type { Target, TargetColumn } from '../writing/target.ts';
import { invalidClause } from './named.ts';

interface StaticValue {
  /** In the column's type. */
  readonly typed: Value;
  /** The same, unless an inferred type would drop part of its spelling, as the zero of `'01'`. */
  readonly written: Literal;
}

/** The columns to which a PARTITION clause gives a value. */
export type StaticValues = ReadonlyMap<TargetColumn, StaticValue>;

export function staticValues(
  clause: readonly PartitionValue[],
  { name, columns, partitionBy }: Target,
  context: StatementContext,
): StaticValues {
  const partitions = columns.filter((column) => partitionBy.includes(column.name));
  const find = columnFinder(partitions, `partition columns of ${name}`, 'NON_PARTITION_COLUMN');
  checkDistinct(
    clause.map(({ column }) => column.text),
    clause[0]?.column.span,
    'DUPLICATE_KEY',
  );
  const values = new Map<TargetColumn, StaticValue>();
  for (const { column, value } of clause) {
    const found = find(column.text, column.span);
    if (value) values.set(found, staticValue(value, found, context));
  }
  return values;
}

/** The partitions that a clause picks, each value in its column's type. None may be left out. */
export function pickedValues(
  clause: readonly PartitionValue[],
  target: Target,
  context: StatementContext,
): [string, Value][] {
  const open = clause.find(({ value }) => !value)?.column;
  if (open) {
    const hint = `Write ${open.text} = and a value, or leave it out.`;
    throw invalidClause('INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE', `"${open.text}" has no value.`, open.span, hint);
  }
  return typedValues(staticValues(clause, target, context));
}

export function typedValues(values: StaticValues): [string, Value][] {
  return [...values].map(([{ name }, { typed }]) => [name, typed]);
}

export function partitionFilters(picked: readonly (readonly [string, Value])[], table: LakeTable): Expr[] {
  const [later] = picked.find(([name]) => !table.partitionColumns.includes(name)) ?? [];
  if (later !== undefined) {
    const hint = 'Overwrite the whole table once with its own rows, which moves them into the present partitions.';
    throw unsupported(
      `picking partitions by "${later}", which some of the table's files were not divided by`,
      undefined,
      hint,
    );
  }
  return table.partitionFields.flatMap(({ name, type }, i) => {
    const value = picked.find(([column]) => column === name)?.[1];
    if (value === undefined) return [];
    if (type.kind === 'void') return literal(value === null, BOOLEAN);
    return compare('<=>', columnRef(i, name, type), literal(value, type));
  });
}

export function checkPartitioned({ name, partitionBy }: Target, span: Span): void {
  if (partitionBy.length > 0) return;
  const code = 'INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY';
  throw invalidClause(code, `${name} is not partitioned.`, span, 'Create a table with PARTITIONED BY.');
}

/** As in Spark, a value of any type is cast from its text. */
function staticValue(syntax: Expression, column: TargetColumn, context: StatementContext): StaticValue {
  const { settings } = context;
  const given = constantOf(syntax, context);
  const text = evaluateConstant(cast(given, STRING), settings);
  const type = column.type.kind === 'void' ? STRING : column.type;
  if (text === null || text === NULL_PARTITION) return { typed: null, written: literal(null, type) };
  const typed = evaluateConstant({ ...cast(literal(text, STRING), type), span: syntax.span }, settings);
  const isPadded =
    column.inferred && given.type.kind === 'string' && isNumeric(type) && valueToString(typed, type, settings) !== text;
  return { typed: text === '' ? null : typed, written: isPadded ? literal(text, STRING) : literal(typed, type) };
}
