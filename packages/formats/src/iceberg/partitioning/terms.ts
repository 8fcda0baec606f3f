import { CoppiceError, dottedPath, nameKey, sqlTypeName, suggestName } from '@coppice/core';
import type { HiddenPartition } from '@coppice/planner';
import { type Leaf, leavesOf, namesOf, type Schema, sqlTypeOf } from '../metadata/schema.ts';
import type { SpecField } from '../metadata/table-metadata.ts';
import type { PartitionField } from './partitioning.ts';
import { transformOf } from './transforms.ts';

// A term is a partition field as users write it: `region`, `months(day)` or `bucket(16, id)`.

/** Spark's names, and the transform that each stands for. */
const PERIODS: ReadonlyMap<string, string> = new Map([
  ...['year', 'month', 'day', 'hour'].flatMap((unit) => [[unit, unit] as const, [`${unit}s`, unit] as const]),
  ['date', 'day'],
  ['date_hour', 'hour'],
  ['identity', 'identity'],
]);
const LARGEST_WIDTH = 2 ** 31 - 1;
const USAGE = 'Partition by a column, years(c), months(c), days(c), hours(c), bucket(N, c) or truncate(N, c).';

export function termOf({ spec: { transform, name }, source }: PartitionField): string | undefined {
  if (transform === 'void') return undefined;
  const column = source ? namesOf(source).join('.') : name;
  if (transform === 'identity') return column;
  const [, kind, width] = /^(\w+)\[(\d+)\]$/.exec(transform) ?? [];
  return kind ? `${kind}(${width}, ${column})` : `${transform}${PERIODS.has(transform) ? 's' : ''}(${column})`;
}

/** Absent for a field whose values say nothing about rows. */
export function hiddenPartitionOf(field: PartitionField): HiddenPartition | undefined {
  const { source, transform, spec } = field;
  const term = termOf(field);
  if (!source || !transform || term === undefined || spec.transform === 'bucket[1]') return undefined;
  const isExact = spec.transform === 'identity' || (spec.transform === 'day' && source.type === 'date');
  const tells = isExact ? 'value' : spec.transform.startsWith('bucket') ? 'hash' : 'range';
  return { term, path: dottedPath(...namesOf(source)), tells };
}

/** The fields that terms stand for, under the names that other engines would give them. */
export function fieldsOfTerms(terms: readonly string[], schema: Schema): Omit<SpecField, 'field-id'>[] {
  const leaves = new Map(leavesOf(schema).map((leaf) => [nameKey(namesOf(leaf).join('.')), leaf]));
  const taken = new Set(schema.fields.map(({ name }) => nameKey(name)));
  const uses = new Set<string>();
  return terms.map((term) => {
    const { transform, column } = leaves.has(nameKey(term)) ? { transform: 'identity', column: term } : parse(term);
    const leaf = leaves.get(nameKey(column)) ?? unknownColumn(column, term, schema, leaves);
    if (transformOf(transform, leaf.type) === undefined)
      throw invalid(term, `it does not apply to ${sqlTypeName(sqlTypeOf(leaf.type, term))}`);
    const kind = transform.replace(/\[.*/, '');
    const use = `${leaf.id} ${kind !== 'identity' && PERIODS.has(kind) ? 'time' : transform}`;
    if (uses.has(use)) throw invalid(term, `another field already divides "${column}" in that way`);
    uses.add(use);

    let name = namesOf(leaf).join('.');
    if (kind !== 'identity') name += `_${kind === 'truncate' ? 'trunc' : kind}`;
    while (kind !== 'identity' && taken.has(nameKey(name))) name += '_';
    taken.add(nameKey(name));
    return { 'source-id': leaf.id, name, transform };
  });
}

function parse(term: string): { transform: string; column: string } {
  const [, called, inside] = /^\s*(\w+)\s*\((.*)\)\s*$/s.exec(term) ?? [];
  if (called === undefined) return { transform: 'identity', column: term };
  const name = nameKey(called);
  const unit = PERIODS.get(name);
  if (unit) return { transform: unit, column: inside.trim() };
  if (name !== 'bucket' && name !== 'truncate') throw invalid(term, `Iceberg has no transform "${called}"`);
  const { width, column } =
    (/^\s*(?<width>\d+)\s*,(?<column>.*)$/s.exec(inside) ?? /^(?<column>.*),\s*(?<width>\d+)\s*$/s.exec(inside))
      ?.groups ?? {};
  if (!(Number(width) >= 1 && Number(width) <= LARGEST_WIDTH))
    throw invalid(term, 'it needs a positive INT and a column');
  return { transform: `${name}[${Number(width)}]`, column: column.trim() };
}

function unknownColumn(column: string, term: string, { fields }: Schema, leaves: ReadonlyMap<string, Leaf>): never {
  if (fields.some(({ name }) => nameKey(name) === nameKey(column)))
    throw invalid(term, 'a struct, an array or a map cannot be a partition');
  const hint = suggestName(column, [...leaves.keys()], 'The columns are');
  const message = `There is no column "${column}" to partition by.`;
  throw new CoppiceError({ code: 'COLUMN_NOT_DEFINED_IN_TABLE', message, hint });
}

function invalid(term: string, reason: string): CoppiceError {
  const message = `Cannot partition by ${term}: ${reason}.`;
  return new CoppiceError({ code: 'INVALID_PARTITION_TRANSFORM', message, hint: USAGE });
}
