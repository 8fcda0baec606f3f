import { type Span, unsupported } from '@coppice/core';
import { afterCancelledWrites } from '@coppice/executor';
import { tableReference } from '@coppice/planner';
import type { CreateDatabase, DropDatabase, Use } from '@coppice/sql';
import { childPath, writableStorageFor } from '@coppice/storage';
import { checkDatabase } from '../catalog/errors.ts';
import { type CatalogState, DEFAULT_DATABASE, type StoredRelation } from '../catalog/format.ts';
import { CATALOG_NAME, checkStorableName, databaseFolder } from '../catalog/names.ts';
import type { StatementContext } from '../session/context.ts';
import { removeFiles } from './drop.ts';
import { databaseOf, invalidClause } from './named.ts';

export async function createDatabase(create: CreateDatabase, context: StatementContext): Promise<void> {
  const name = databaseOf(create.name);
  const { span } = create.name;
  checkStorableName(name, span);
  checkReachable(name, span);
  await context.catalog.warehouse(context).update((state) => {
    if (!holds(state, name)) return { ...state, databases: [...state.databases, { name, comment: create.comment }] };
    if (create.onConflict === 'ignore') return state;
    const hint = 'Choose another name, or write IF NOT EXISTS.';
    throw invalidClause('SCHEMA_ALREADY_EXISTS', `A database named "${name}" already exists.`, span, hint);
  });
}

export async function dropDatabase(drop: DropDatabase, context: StatementContext): Promise<string[]> {
  const { catalog, settings } = context;
  const name = databaseOf(drop.name);
  const { span } = drop.name;
  if (name === DEFAULT_DATABASE) throw unsupported('dropping the default database', span, 'Drop its tables instead.');
  let dropped: readonly StoredRelation[] = [];
  await catalog.warehouse(context).update((state) => {
    dropped = state.relations.filter(({ database }) => database === name);
    if (drop.ifExists && !holds(state, name)) return state;
    checkDatabase(state, name, span);
    if (dropped.length > 0 && !drop.cascade) {
      const message = `The database "${name}" still holds "${dropped[0].name}".`;
      throw invalidClause('SCHEMA_NOT_EMPTY', message, span, 'Add CASCADE to drop its tables and views too.');
    }
    const databases = state.databases.filter((database) => database.name !== name);
    return { ...state, databases, relations: state.relations.filter(({ database }) => database !== name) };
  });
  if (catalog.database === name) catalog.database = DEFAULT_DATABASE;
  const warnings: string[] = [];
  for (const relation of dropped) warnings.push(...(await removeFiles(relation, context)));
  const folder = childPath(catalog.warehouse(context).location, databaseFolder(name));
  await afterCancelledWrites(folder, undefined);
  await writableStorageFor(folder, settings.access).deleteIfEmpty(folder);
  return warnings;
}

export async function use({ name }: Use, context: StatementContext): Promise<void> {
  const { catalog } = context;
  const database = databaseOf(name);
  if (database === CATALOG_NAME) return;
  checkDatabase(await catalog.warehouse(context).read(), database, name.span);
  catalog.database = database;
}

function holds({ databases }: CatalogState, name: string): boolean {
  return databases.some((database) => database.name === name);
}

/** `parquet.sales` would be read as a path. */
function checkReachable(name: string, span: Span): void {
  const part = { text: name, span };
  if (name !== CATALOG_NAME && tableReference({ kind: 'table', parts: [part, part], span }).kind === 'name') return;
  const message = `"${name}" already has a meaning before a dot, so it cannot name a database.`;
  throw invalidClause('INVALID_SCHEMA_OR_RELATION_NAME', message, span, 'Choose another name.');
}
