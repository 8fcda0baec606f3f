import type { Command, Refresh, Statement } from '@coppice/sql';
import { checkAllowed, resolveLocation } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, textOutcome } from '../session/outcome.ts';
import type { PlannedWrite } from '../writing/planned-write.ts';
import { analyzeTable } from './analyze-table.ts';
import { planCreateTable } from './create-table.ts';
import { createDatabase, dropDatabase, use } from './databases.ts';
import { describeDatabase, describeQuery, describeTable } from './describe.ts';
import { dropPartitions, dropRelation } from './drop.ts';
import { describeHistory } from './history.ts';
import { planInsert, planInsertDirectory } from './insert.ts';
import { relationNamed } from './named.ts';
import { optimize } from './optimize.ts';
import { planRemoteTable, remoteMember, runInRemoteCatalog } from './remote-catalog.ts';
import { describeFunction, showColumns, showDatabases, showFunctions, showPartitions, showRelations } from './show.ts';
import { createView } from './views.ts';

/** Runs a command to its end, before any of its answer is read. */
export async function runCommand(command: Command, context: StatementContext): Promise<Outcome> {
  const remote = await runInRemoteCatalog(command, context);
  if (remote) return remote;
  switch (command.kind) {
    case 'createTable':
    case 'insert':
    case 'insertDirectory': {
      const write = await planStatementWrite(command, context);
      const written = await write.run();
      return { ...done(written.warnings), written, scans: () => (write.placed ?? write).query.scans() };
    }
    case 'createView':
      return done(await createView(command, context));
    case 'createDatabase':
      return createDatabase(command, context).then(() => done());
    case 'dropTable':
    case 'dropView':
      return done(await dropRelation(command, context));
    case 'dropDatabase':
      return done(await dropDatabase(command, context));
    case 'dropPartitions':
      return done(await dropPartitions(command, context));
    case 'use':
      return use(command, context).then(() => done());
    case 'refresh':
      return refresh(command, context).then(() => done());
    case 'analyzeTable':
      return analyzeTable(command, context).then(() => done());
    case 'optimize':
      return optimize(command, context);
    case 'showDatabases':
      return showDatabases(command, context);
    case 'showTables':
    case 'showViews':
      return showRelations(command, context);
    case 'showPartitions':
      return showPartitions(command, context);
    case 'showColumns':
      return showColumns(command, context);
    case 'showFunctions':
      return showFunctions(command, context);
    case 'describeFunction':
      return describeFunction(command, context);
    case 'describeTable':
      return describeTable(command, context);
    case 'describeHistory':
      return describeHistory(command, context);
    case 'describeQuery':
      return describeQuery(command, context);
    case 'describeDatabase':
      return describeDatabase(command, context);
  }
}

type Write = Extract<Statement, { kind: 'createTable' | 'insert' | 'insertDirectory' }>;

export function writesQuery(statement: Statement): statement is Write {
  const { kind } = statement;
  return kind === 'insert' || kind === 'insertDirectory' || (kind === 'createTable' && statement.query !== undefined);
}

export async function planStatementWrite(write: Write, context: StatementContext): Promise<PlannedWrite> {
  if (write.kind === 'createTable') {
    const remote = await remoteMember(write.name, context);
    return remote ? planRemoteTable(write, remote, context) : planCreateTable(write, context);
  }
  return write.kind === 'insert' ? planInsert(write, context) : planInsertDirectory(write, context);
}

/** Listings are never kept, so only the columns can be out of date: those of the table, or of a view's tables. */
async function refresh({ table }: Refresh, context: StatementContext): Promise<void> {
  const { tables } = context.catalog;
  const relation = await relationNamed(table, context);
  if (relation.kind === 'view') await tables.outdate(undefined, context.settings);
  else if (relation.definition.kind === 'lake') {
    const location = resolveLocation(relation.definition.source.path);
    await checkAllowed(location, context.settings.access);
    await tables.outdate(location, context.settings);
  }
}

function done(warnings: string[] = []): Outcome {
  return { ...textOutcome([], []), warnings: () => warnings };
}
