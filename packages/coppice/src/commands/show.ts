import {
  BOOLEAN,
  CoppiceError,
  compareStrings,
  inTurns,
  mapInSteps,
  nameKey,
  STRING,
  sortDistinctInSteps,
  suggestName,
} from '@coppice/core';
import { describeFunctions } from '@coppice/planner';
import { type DataFile, partitionNameOf } from '@coppice/scanner';
import type {
  DescribeFunction,
  ShowColumns,
  ShowDatabases,
  ShowFunctions,
  ShowPartitions,
  ShowRelations,
} from '@coppice/sql';
import { parentPath } from '@coppice/storage';
import { checkDatabase } from '../catalog/errors.ts';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, rowsOutcome, textOutcome } from '../session/outcome.ts';
import { filesOf } from '../tables/table-files.ts';
import { lakeOf, targetOf } from '../writing/target.ts';
import { fieldsOfRelation } from './describe.ts';
import { databaseOf, relationNamed } from './named.ts';
import { checkPartitioned, partitionFilters, pickedValues } from './partition-spec.ts';

export async function showDatabases({ pattern }: ShowDatabases, context: StatementContext): Promise<Outcome> {
  const { databases } = await context.catalog.warehouse(context).read();
  return listOutcome('namespace', matchingNames(databases, pattern));
}

export async function showRelations(show: ShowRelations, context: StatementContext): Promise<Outcome> {
  const { catalog } = context;
  const state = await catalog.warehouse(context).read();
  const database = show.database ? databaseOf(show.database) : context.names.database;
  checkDatabase(state, database, show.database?.span ?? show.span);
  const isShown = ({ kind }: { readonly kind: string }): boolean => show.kind === 'showTables' || kind === 'view';
  const stored = state.relations.filter((relation) => relation.database === database && isShown(relation));
  return rowsOutcome(
    [
      { name: 'namespace', type: STRING },
      { name: show.kind === 'showTables' ? 'tableName' : 'viewName', type: STRING },
      { name: 'isTemporary', type: BOOLEAN },
    ],
    [
      ...matchingNames(stored, show.pattern).map((name) => [database, name, false]),
      ...matchingNames(catalog.temporary.filter(isShown), show.pattern).map((name) => ['', name, true]),
    ],
  );
}

export async function showColumns({ table }: ShowColumns, context: StatementContext): Promise<Outcome> {
  return listOutcome(
    'col_name',
    (await fieldsOfRelation(table, context)).map(({ name }) => name),
  );
}

/** The directories that hold data now, as they are spelled. */
export async function showPartitions(show: ShowPartitions, context: StatementContext): Promise<Outcome> {
  const { span } = show.table;
  const lake = await lakeOf(await relationNamed(show.table, context), 'SHOW PARTITIONS', context, span);
  const target = targetOf(lake);
  checkPartitioned(target, span);
  const filters = partitionFilters(pickedValues(show.partition, target, context), lake.table);
  const nameOf = (file: DataFile): string => {
    // A format's directories may be named anyhow.
    if (target.format) return partitionNameOf(file, lake.table, context.settings);
    const segments = parentPath(file.path)
      .split('/')
      .filter((name) => name.includes('='));
    return segments.slice(-target.partitionBy.length).join('/');
  };
  const names: string[] = [];
  for await (const file of filesOf(lake.table, filters, context)) {
    const name = nameOf(file);
    if (name !== names.at(-1)) names.push(name);
  }
  const distinct = await inTurns(sortDistinctInSteps(names, compareStrings), context.signal);
  return textOutcome(
    ['partition'],
    await inTurns(
      mapInSteps(distinct, (name) => [name]),
      context.signal,
    ),
  );
}

export function showFunctions({ pattern }: ShowFunctions, { functions }: StatementContext): Outcome {
  const names = new Set(describeFunctions(functions).flatMap((entry) => entry.names));
  return listOutcome(
    'function',
    matchingNames(
      [...names].map((name) => ({ name })),
      pattern,
    ),
  );
}

export function describeFunction({ name: { text, span } }: DescribeFunction, { functions }: StatementContext): Outcome {
  const all = describeFunctions(functions);
  const found = all.find(({ names }) => names.includes(nameKey(text)));
  if (found)
    return listOutcome('function_desc', [`Function: ${nameKey(text)}`, `Usage: ${found.usage} - ${found.summary}`]);
  const hint = suggestName(
    text,
    all.flatMap(({ names }) => names),
    'Functions',
  );
  throw new CoppiceError({ code: 'UNRESOLVED_ROUTINE', message: `There is no function named "${text}".`, span, hint });
}

export function listOutcome(column: string, values: readonly string[]): Outcome {
  return textOutcome(
    [column],
    values.map((value) => [value]),
  );
}

/** In a pattern, `*` is any text and `|` separates alternatives. */
export function matchingNames(named: readonly { readonly name: string }[], pattern = '*'): string[] {
  const alternatives = nameKey(pattern)
    .split('|')
    .map((each) => each.trim().split('*'));
  const names = named.map(({ name }) => nameKey(name));
  return names.filter((name) => alternatives.some((pieces) => fits(name, pieces))).sort(compareStrings);
}

/** Whether the name is the pieces in order, with anything between them. */
function fits(name: string, [first, ...rest]: readonly string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  let position = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.startsWith(first) && name.endsWith(last) && position <= name.length - last.length;
}
