import { nameKey, type Value } from '@coppice/core';
import type { ColumnStatistics, FileStatistics } from '@coppice/scanner';
import { AFTER_ANY_TEXT } from '../file-facts.ts';
import type { Metadata } from '../log/actions.ts';
import type { Schema } from '../schema.ts';
import { objectJson, statisticsJson } from '../statistics-json.ts';

const INDEXED_COLUMNS = 32;
const PREFIX_LENGTH = 32;

type Member = readonly [names: readonly string[], json: string | undefined];

/** The `stats` of a new file. */
export function statisticsOf({ rows, columns }: FileStatistics, schema: Schema, metadata: Metadata): string {
  const indexed = indexedColumns(columns, metadata);
  const tree = (jsonOf: (column: ColumnStatistics) => string | undefined): string =>
    nested(indexed.map((column) => [schema.locate(column.path)?.names ?? column.path, jsonOf(column)]));
  return objectJson([
    ['numRecords', String(rows)],
    ['minValues', tree((column) => boundJson(column, 'min'))],
    ['maxValues', tree((column) => boundJson(column, 'max'))],
    ['nullCount', tree(({ nulls }) => nulls?.toString())],
  ]);
}

function indexedColumns(
  columns: readonly ColumnStatistics[],
  { configuration }: Metadata,
): readonly ColumnStatistics[] {
  const named = configuration?.['delta.dataSkippingStatsColumns']?.split(',');
  if (named) {
    const prefixes = named.map((name) => `${nameKey(name.trim().replaceAll('`', ''))}.`);
    return columns.filter(({ path }) => prefixes.some((prefix) => `${nameKey(path.join('.'))}.`.startsWith(prefix)));
  }
  const count = Number(configuration?.['delta.dataSkippingNumIndexedCols'] ?? INDEXED_COLUMNS);
  return count < 0 ? columns : columns.slice(0, count);
}

function boundJson(column: ColumnStatistics, side: 'min' | 'max'): string | undefined {
  const bound = column[side];
  // Readers take bounds to cover every row, and these leave NaN out.
  if (bound === undefined || column.mayBeNaN) return undefined;
  return statisticsJson(typeof bound === 'string' ? shortened(bound, side) : bound, column.type);
}

function shortened(text: string, side: 'min' | 'max'): Value {
  const characters = [...text];
  if (characters.length <= PREFIX_LENGTH) return text;
  const prefix = characters.slice(0, PREFIX_LENGTH).join('');
  if (side === 'min') return prefix;
  return characters[PREFIX_LENGTH] === AFTER_ANY_TEXT ? null : prefix + AFTER_ANY_TEXT;
}

function nested(members: readonly Member[]): string {
  const groups = new Map<string, Member[]>();
  for (const [[name, ...rest], json] of members) {
    if (json !== undefined) groups.set(name, [...(groups.get(name) ?? []), [rest, json]]);
  }
  return objectJson([...groups].map(([name, inner]) => [name, inner[0][0].length === 0 ? inner[0][1] : nested(inner)]));
}
