import { inTurns, nameKey } from '@coppice/core';
import { ColumnIds, outputOf, referencedTables } from '@coppice/planner';
import type { CreateView } from '@coppice/sql';
import { resolveLocation } from '@coppice/storage';
import { checkDatabase, relationExists, wrongKind } from '../catalog/errors.ts';
import type { CatalogState, StoredView, ViewDefinition } from '../catalog/format.ts';
import { fullName } from '../catalog/names.ts';
import { findRelation, withRelation } from '../catalog/warehouse.ts';
import { BoundNames } from '../session/bound-names.ts';
import type { StatementContext } from '../session/context.ts';
import { pathRelation, type Relation, storedRelation, type TableDefinition, type View } from '../tables/relation.ts';
import { checkDistinct } from '../writing/columns.ts';
import { allowClauses, invalidClause, newName, propertiesOf, storageOf } from './named.ts';
import { declaredColumn } from './table-definition.ts';

/** Gives any warnings. */
export async function createView(create: CreateView, context: StatementContext): Promise<string[]> {
  if (create.temporary) return createTemporaryView(create, context).then(() => []);
  const name = newName(create.name, context);
  const { span } = create.name;
  const warehouse = context.catalog.warehouse(context);
  const mayCreate = (state: CatalogState): boolean => {
    checkDatabase(state, name.database, span);
    const former = findRelation(state, name);
    if (former && create.onConflict === 'fail') throw relationExists(fullName(name), span);
    if (former?.kind === 'table' && create.onConflict === 'replace') throw wrongKind(fullName(name), 'table', span);
    return !former || create.onConflict === 'replace';
  };
  const before = await warehouse.read();
  if (!mayCreate(before)) return [];
  const former = findRelation(before, name);
  const definition = await definitionOf(create, former && storedRelation(former, warehouse), context);
  const { comment } = create;
  const view: StoredView = {
    kind: 'view',
    ...name,
    ...definition,
    comment,
    properties: propertiesOf(create.properties),
  };
  await warehouse.update((state) => (mayCreate(state) ? withRelation(state, name, view) : state));
  return (definition.scope.temporary ?? []).map(
    (table) => `The view ${fullName(name)} reads "${table}", so it works only in connections that register that table.`,
  );
}

async function createTemporaryView(create: CreateView, context: StatementContext): Promise<void> {
  const { parts, span } = create.name;
  if (parts.length > 1) {
    const message = 'A temporary view belongs to no database.';
    throw invalidClause('TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS', message, span, 'Give it a name of one part.');
  }
  const { catalog } = context;
  const name = parts[0].text;
  const former = catalog.temporaryNamed(name);
  if (former && create.onConflict === 'ignore') return;
  const definition = create.definition ? await definitionOf(create, former, context) : await filesOf(create, context);
  if (catalog.temporaryNamed(name) && create.onConflict === 'fail') {
    throw relationExists(name, span, 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS');
  }
  catalog.checkReplaceable(name, context.settings, span);
  catalog.define(name, definition);
}

/** `USING parquet OPTIONS (path '...')`, which is how Spark's SQL registers a folder. */
async function filesOf(create: CreateView, context: StatementContext): Promise<TableDefinition> {
  allowClauses(create, 'format', 'options');
  const { path } = storageOf(create, ['path']);
  if (path === undefined) throw noQuery(create);
  const schema = create.columns.map(declaredColumn).map(({ name, type }) => ({ name, type }));
  if (schema.length === 0) await context.catalog.tables.open(pathRelation(path), context);
  return { kind: 'lake', source: { path: resolveLocation(path), schema: schema.length > 0 ? schema : undefined } };
}

async function definitionOf(
  create: CreateView,
  former: Relation | undefined,
  context: StatementContext,
): Promise<View> {
  if (!create.definition) throw noQuery(create);
  allowClauses(create, 'comment', 'properties');
  const { query, sql } = create.definition;
  const tree = context.attachments && { query, attachments: context.attachments };
  // A tree holds on to the view that it replaces, so it may read it.
  const names = await BoundNames.of(query, context, tree ? undefined : former);
  const columns = columnsOf(
    create,
    outputOf(await inTurns(names.analyze(new ColumnIds()), context.signal)).map(({ name }) => name),
  );
  const columnNames = columns.map(({ name }) => name);
  // As in Spark, a DataFrame's view may repeat a name, as its joins do.
  if (!tree) checkDistinct(columnNames, create.name.span);
  const temporary = new Set<string>();
  const paths = new Map<string, string>();
  for (const reference of referencedTables(query)) {
    const relation = names.meaningOf(reference);
    if (reference.kind === 'path') paths.set(reference.path, resolveLocation(reference.path));
    if (!relation.temporary) continue;
    temporary.add(nameKey(relation.name));
    if (create.temporary || relation.kind === 'table') continue;
    const message = `A stored view cannot read the temporary view "${relation.name}".`;
    throw invalidClause('INVALID_TEMP_OBJ_REFERENCE', message, reference.span, 'Make both temporary, or neither.');
  }
  return {
    sql,
    tree,
    columns,
    scope: { database: context.names.database, temporary: [...temporary], paths: [...paths] },
  };
}

function columnsOf(
  { columns: listed, name: { span } }: CreateView,
  sources: readonly string[],
): ViewDefinition['columns'] {
  const typed = listed.find(({ type }) => type)?.name;
  if (typed)
    throw invalidClause(
      'PARSE_SYNTAX_ERROR',
      "A view's column has no declared type.",
      typed.span,
      'CAST it in the query.',
    );
  if (listed.length > 0 && listed.length !== sources.length) {
    const excess = sources.length > listed.length ? 'TOO_MANY' : 'NOT_ENOUGH';
    const message = `The view names ${listed.length} columns, and its query gives ${sources.length}.`;
    throw invalidClause(
      `CREATE_VIEW_COLUMN_ARITY_MISMATCH.${excess}_DATA_COLUMNS`,
      message,
      span,
      'Name every column, or none.',
    );
  }
  return sources.map((source, i) => ({ name: listed[i]?.name.text ?? source, source, comment: listed[i]?.comment }));
}

function noQuery({ span }: CreateView): Error {
  const hint = "Write AS and a query, or for a temporary view USING parquet OPTIONS (path './folder').";
  return invalidClause('PARSE_SYNTAX_ERROR', 'The view has no query.', span, hint);
}
