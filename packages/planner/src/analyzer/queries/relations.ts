import { CoppiceError, nameKey, type Steps } from '@coppice/core';
import type { Extension, Identifier, TableAlias, TableName } from '@coppice/sql';
import type { ColumnIds } from '../../logical/context.ts';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { type AnalysisContext, at, atInSteps, type QueryContext, type TableReference } from '../context.ts';
import { lateralView } from '../generators/table-functions.ts';
import { analyzePivot } from '../reshaping/pivot.ts';
import { analyzeUnpivot } from '../reshaping/unpivot.ts';
import { Scope, type Source } from '../scope.ts';
import { analyzeJoin } from './joins.ts';
import { projectValues } from './projection.ts';
import { sampleRows } from './sample.ts';

const FILE_FORMATS: ReadonlySet<string> = new Set([
  'parquet',
  'delta',
  'iceberg',
  'csv',
  'json',
  'orc',
  'avro',
  'text',
]);

/** A name of two parts is a path if the first is a file format. */
export function tableReference({ parts, attachment, database, asOf, span }: TableName): TableReference {
  const names = parts.map((part) => part.text);
  const format = nameKey(names[0]);
  const isPath = names.length === 2 && FILE_FORMATS.has(format);
  return isPath
    ? { kind: 'path', format, path: names[1], asOf, span }
    : { kind: 'name', parts: names, attachment, database, asOf, span };
}

export function* scanTable(name: TableName, context: AnalysisContext): Steps<Source> {
  const reference = tableReference(name);
  const table = at(name.span, () => context.table(reference));
  const qualifier = reference.kind === 'name' ? reference.parts : [];
  const plan: Plan =
    'next' in table
      ? yield* atInSteps(name.span, table)
      : { kind: 'scan', table, columns: table.columns.map((field) => context.ids.newColumn(field.name, field.type)) };
  return { plan, scope: new Scope(outputOf(plan).map((column) => ({ column, name: column.name, qualifier }))) };
}

/** `mismatch` is the error for naming too few or too many columns. */
export function aliasSource(
  source: Source,
  alias: TableAlias,
  ids: ColumnIds,
  mismatch = 'ASSIGNMENT_ARITY_MISMATCH',
): Source {
  const { plan, scope } = alias.columns ? renameColumns(source, alias, alias.columns, ids, mismatch) : source;
  const bindings = scope.bindings.map((binding) => ({ ...binding, qualifier: [alias.name.text] }));
  return { plan, scope: new Scope(bindings), hint: source.hint };
}

function renameColumns(
  { plan, scope }: Source,
  alias: TableAlias,
  names: readonly Identifier[],
  ids: ColumnIds,
  mismatch: string,
): Source {
  const { bindings } = scope;
  if (names.length !== bindings.length) {
    throw new CoppiceError({
      code: mismatch,
      message: `"${alias.name.text}" has ${bindings.length} columns, but ${names.length} are named.`,
      span: alias.span,
      hint: 'Name every column, or none.',
    });
  }
  return projectValues(
    bindings.map(({ column }, i) => ({ name: names[i].text, expr: column })),
    plan,
    ids,
  );
}

export function* applyExtension(source: Source, extension: Extension, context: QueryContext): Steps<Source> {
  switch (extension.kind) {
    case 'join':
      return yield* analyzeJoin(source, extension, context);
    case 'lateralView':
      return yield* lateralView(source, extension, context);
    case 'pivot':
      return yield* analyzePivot(source, extension, context);
    case 'unpivot': {
      const rows = yield* analyzeUnpivot(source, extension, context);
      return extension.alias ? aliasSource(rows, extension.alias, context.ids) : rows;
    }
    case 'sample':
      return sampleRows(source, extension, context);
  }
}
