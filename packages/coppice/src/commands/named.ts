import { CoppiceError, nameKey, type Span, unsupported } from '@coppice/core';
import { tableReference } from '@coppice/planner';
import type { FormatName } from '@coppice/scanner';
import type { CreateClauses, NameSyntax, Property, TableName } from '@coppice/sql';
import type { Properties } from '../catalog/format.ts';
import { checkStorableName, databaseNamed, type QualifiedName, qualify } from '../catalog/names.ts';
import type { StatementContext } from '../session/context.ts';
import { formatNamed } from '../tables/open-format.ts';
import type { Relation } from '../tables/relation.ts';
import { checkOptionName } from '../writing/options.ts';

// From the names and clauses that a statement spells out to what they mean.

export function relationNamed(name: TableName, context: StatementContext): Promise<Relation> {
  const reference = tableReference(name);
  const found = context.catalog.lookUp(reference, context);
  return found.catch((error) => context.cluster?.refuseTable(reference, error, context) ?? found);
}

export function databaseOf({ parts, span }: NameSyntax): string {
  return databaseNamed(
    parts.map(({ text }) => text),
    span,
  );
}

/** The name under which something new is stored. */
export function newName(name: TableName, { names }: StatementContext): QualifiedName {
  const reference = tableReference(name);
  if (reference.kind === 'path') throw unsupported('a path as the name', name.span, 'Give a name, and a LOCATION.');
  const qualified = qualify(reference.parts, names.database, name.span);
  checkStorableName(qualified.name, name.span);
  return qualified;
}

export function propertiesOf(properties: readonly Property[] = []): Properties {
  const seen = new Set<string>();
  for (const { key, span } of properties) {
    if (seen.has(key)) throw invalidClause('DUPLICATE_KEY', `"${key}" is given twice.`, span, 'Keep one.');
    seen.add(key);
  }
  return Object.fromEntries(properties.map(({ key, value }) => [key, value]));
}

interface Storing {
  readonly path?: string;
  /** Absent for plain Parquet. */
  readonly format?: FormatName;
  readonly options: Properties;
}

/** Checks the format and the options, and takes the path from among those or from LOCATION. */
export function storageOf(clauses: CreateClauses, known?: readonly string[]): Storing {
  const { format, options = [], location } = clauses;
  if (format && nameKey(format.text) !== 'parquet' && !formatNamed(format.text)) {
    throw unsupported(`the format "${format.text}"`, format.span, 'Write USING parquet, delta or iceberg.');
  }
  for (const { key, span } of options) checkOptionName(key, span, known);
  const path = options.find(({ key }) => nameKey(key) === 'path');
  if (path && location !== undefined) {
    throw invalidClause('DUPLICATE_CLAUSES', 'The path is given twice.', path.span, 'Keep LOCATION.');
  }
  return {
    path: location ?? path?.value,
    format: format && formatNamed(format.text),
    options: propertiesOf(options.filter((option) => option !== path)),
  };
}

const CLAUSE_NAMES: readonly (readonly [keyof CreateClauses, string])[] = [
  ['format', 'USING'],
  ['options', 'OPTIONS'],
  ['properties', 'TBLPROPERTIES'],
  ['partitionedBy', 'PARTITIONED BY'],
  ['buckets', 'CLUSTERED BY'],
  ['location', 'LOCATION'],
  ['comment', 'COMMENT'],
];

export function allowClauses(statement: CreateClauses & { span: Span }, ...allowed: (keyof CreateClauses)[]): void {
  const stray = CLAUSE_NAMES.find(([key]) => statement[key] !== undefined && !allowed.includes(key));
  if (stray) throw unsupported(`${stray[1]} in this statement`, statement.span);
}

export function invalidClause(code: string, message: string, span: Span, hint: string): CoppiceError {
  return new CoppiceError({ code, message, span, hint });
}
