import { BOOLEAN, CoppiceError, type Span, STRING, unsupported } from '@coppice/core';
import { type Command, type CreateTable, type DropRelation, type NameSyntax, parseDataType } from '@coppice/sql';
import { checkWritable, resolveLocation } from '@coppice/storage';
import { relationExists, relationNotFound } from '../catalog/errors.ts';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, rowsOutcome, textOutcome } from '../session/outcome.ts';
import { PreparedQuery } from '../session/prepared-query.ts';
import { noRows } from '../tables/open-tables.ts';
import { type RemoteName, remoteRelation } from '../tables/remote-catalogs.ts';
import { fileOptions } from '../writing/options.ts';
import { NOTHING_WRITTEN, type Placement, type PlannedWrite, planWrite } from '../writing/planned-write.ts';
import { lakeOf } from '../writing/target.ts';
import { invalidClause, storageOf } from './named.ts';
import { listOutcome, matchingNames } from './show.ts';
import { checkColumnSource, shapeOf } from './table-definition.ts';

// The statements that act on a REST catalog itself. Reads and INSERT find its tables as they find any other.

export async function remoteName(
  name: Pick<NameSyntax, 'parts'> | undefined,
  { catalog }: StatementContext,
): Promise<RemoteName | undefined> {
  return name && catalog.remote.named(name.parts.map(({ text }) => text));
}

/** A name of one part is the connection's own, even if a catalog has it too. */
export async function remoteMember(
  name: Pick<NameSyntax, 'parts'>,
  context: StatementContext,
): Promise<RemoteName | undefined> {
  return name.parts.length > 1 ? remoteName(name, context) : undefined;
}

/** Gives `undefined` for a command that is not about such a catalog. */
export async function runInRemoteCatalog(command: Command, context: StatementContext): Promise<Outcome | undefined> {
  const { signal } = context;
  switch (command.kind) {
    case 'showDatabases': {
      const name = await remoteName(command.parent, context);
      if (command.parent && !name)
        throw unsupported('databases inside a database', command.parent.span, 'Leave out IN.');
      const found = await name?.catalog.namespaces(name.parts, signal);
      return found && listOutcome('namespace', matching(found, command.pattern));
    }
    case 'showTables': {
      const name = command.database && (await remoteMember(command.database, context));
      if (!name) return undefined;
      const tables = matching(await name.catalog.tables(name.parts, signal), command.pattern);
      const columns = [
        ...['namespace', 'tableName'].map((name) => ({ name, type: STRING })),
        { name: 'isTemporary', type: BOOLEAN },
      ];
      return rowsOutcome(
        columns,
        tables.map((table) => [name.parts.join('.'), table, false]),
      );
    }
    case 'createDatabase':
      return change(command.name, context, async ({ catalog, parts, written }) => {
        const properties: Record<string, string> = command.comment === undefined ? {} : { comment: command.comment };
        if ((await catalog.createNamespace(parts, properties, signal)) || command.onConflict === 'ignore') return;
        const hint = 'Choose another name, or write IF NOT EXISTS.';
        throw invalidClause(
          'SCHEMA_ALREADY_EXISTS',
          `The namespace ${written} already exists.`,
          command.name.span,
          hint,
        );
      });
    case 'dropDatabase':
      return change(command.name, context, async ({ catalog, parts, written }) => {
        if (command.cascade)
          throw unsupported('CASCADE in a REST catalog', command.name.span, 'Drop its tables first.');
        if ((await catalog.dropNamespace(parts, signal)) || command.ifExists) return;
        throw invalidClause(
          'SCHEMA_NOT_FOUND',
          `${written} is not a namespace.`,
          command.name.span,
          'Write IF EXISTS.',
        );
      });
    case 'dropTable':
    case 'dropView':
      return change(command.name, context, (name) => dropTable(command, name, context));
    default:
      return undefined;
  }
}

async function dropTable(drop: DropRelation, name: RemoteName, { signal }: StatementContext): Promise<void> {
  if (drop.kind === 'dropView') throw unsupported('views in a REST catalog', drop.name.span);
  if (!(await name.catalog.drop(name.parts, signal)) && !drop.ifExists)
    throw relationNotFound(name.written, [], drop.name.span);
}

/** The catalog proposes the table, and records it only with the commit of its first rows. */
export async function planRemoteTable(
  create: CreateTable,
  name: RemoteName,
  context: StatementContext,
): Promise<PlannedWrite> {
  const { span } = create.name;
  const { settings, signal } = context;
  checkChangeable(name, context, span);
  checkColumnSource(create);
  const { path, format = 'iceberg' } = storageOf(create);
  if (format !== 'iceberg' || (create.format && storageOf(create).format === undefined))
    throw unsupported('other formats than Iceberg in a REST catalog', span, 'Write USING iceberg.');
  // Before the query, so that the commit notices all that the query has not read.
  const found = await name.catalog.find(name.parts, signal);
  const replaced = create.onConflict === 'replace' ? found : undefined;
  const base = replaced && (await lakeOf(remoteRelation(name, replaced), 'REPLACE', context, span)).table.snapshot;
  const query = create.query && (await PreparedQuery.prepare(create.query, context));
  const shape = shapeOf({ ...create, format: { text: format, span } }, query && { columns: query.fields }, settings);
  const columns = shape.columns.map((column) => ({ ...column, type: parseDataType(column.type) }));
  if (columns.length === 0)
    throw invalidClause(
      'UNABLE_TO_INFER_SCHEMA',
      'The table has no columns.',
      span,
      'List them, or write AS and a query.',
    );
  const rows = query ?? (await PreparedQuery.prepare(noRows(columns), context));

  if (found && create.onConflict === 'fail') throw relationExists(name.written, span);
  if (found && create.onConflict === 'ignore') return { query: rows, run: async () => NOTHING_WRITTEN };
  const wanted = path === undefined ? undefined : resolveLocation(path);
  if (found && wanted !== undefined && wanted !== found.location)
    throw unsupported('moving a table while replacing it', span, 'Leave out LOCATION, or drop the table first.');
  if (wanted !== undefined) await checkWritable(wanted, settings.access);

  const { partitionBy, properties, comment } = shape;
  const definition = { base, schema: 'replace', columns, properties, comment } as const;
  const mode = create.onConflict === 'ignore' ? 'ignore' : 'error';
  const table =
    found ??
    (await name.catalog.stage(name.parts, { ...definition, location: wanted ?? '', partitionBy, mode }, signal));
  const placement: Placement = found ? { mode: 'overwrite', overwrite: { kind: 'static', partition: [] } } : { mode };
  const target = {
    name: name.written,
    location: table.location,
    partitionBy,
    options: fileOptions({ ...properties, ...shape.options }, span),
    format: { ...definition, name: format, through: table.format },
  };
  return planWrite(rows, target, placement, context);
}

async function change(
  syntax: Pick<NameSyntax, 'parts' | 'span'>,
  context: StatementContext,
  act: (name: RemoteName) => Promise<void>,
): Promise<Outcome | undefined> {
  const name = await remoteMember(syntax, context);
  if (!name) return undefined;
  checkChangeable(name, context, syntax.span);
  await act(name);
  return textOutcome([], []);
}

function checkChangeable({ written }: RemoteName, { settings }: StatementContext, span: Span): void {
  if (!settings.access?.readOnly) return;
  const message = `Cannot change ${written}: the connection is read-only.`;
  throw new CoppiceError({ code: 'READ_ONLY', message, span, hint: 'Use a connection without readOnly.' });
}

function matching(names: readonly string[], pattern: string | undefined): string[] {
  return matchingNames(
    names.map((name) => ({ name })),
    pattern,
  );
}
