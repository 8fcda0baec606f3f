import { atOnce, CoppiceError, type Steps } from '@coppice/core';
import { fromArrowTable } from '@coppice/core/arrow';
import type { MemoryTable } from '@coppice/executor';
import { parseStatement, type Relation as RelationSyntax, type TableName } from '@coppice/sql';
import { isArrowTable, type Table } from 'apache-arrow';
import { checkNames, invalidArgument } from '../api/arguments.ts';
import type { Sql } from '../api/sql-tag.ts';
import { schemaOf } from '../api/table-source.ts';
import type { QueryParameters } from '../session/parameters.ts';
import { tableOfDeclared, tableOfObjects } from '../tables/objects.ts';
import type { Attachments, Relation } from '../tables/relation.ts';
import { operand } from './columns/col.ts';
import { DataFrame } from './dataframe.ts';
import { Lineage } from './plans/lineage.ts';
import { type FrameRunner, heldTable } from './plans/runner.ts';
import { BUILT, callSyntax, identifier, nameParts, parseFragment, tableSyntax } from './plans/syntax.ts';

export function relationFrame<R>(
  runner: FrameRunner,
  relation: RelationSyntax,
  attachments?: Attachments,
): DataFrame<R> {
  return new DataFrame(
    runner,
    new Lineage({ kind: 'source', body: { kind: 'from', relation, span: BUILT }, attachments }),
  );
}

/** The table has no name that could qualify its columns. */
export function attachedFrame<R>(runner: FrameRunner, table: Relation): DataFrame<R> {
  const query = { kind: 'from', relation: tableSyntax([identifier(table.name)], table.key), span: BUILT } as const;
  return relationFrame(runner, { kind: 'derived', query, span: BUILT }, new Map([[table.key, table]]));
}

export function tableFrame<R>(runner: FrameRunner, name: string): DataFrame<R> {
  const table = tableSyntax(nameParts(name));
  return relationFrame(runner, table, attachTemporary(runner, [table]));
}

export function sqlFrame<R>(runner: FrameRunner, sql: string | Sql, params?: QueryParameters): DataFrame<R> {
  const statement = parseFragment(parseStatement, sql, params);
  if (statement.kind !== 'query') {
    const message = 'A DataFrame is lazy, so it can only be made from a query.';
    throw new CoppiceError({
      code: 'INVALID_ARGUMENT',
      message,
      span: statement.span,
      hint: 'Run this with db.query.',
    });
  }
  const attachments = attachTemporary(runner, statement.query.tables);
  return new DataFrame(runner, new Lineage({ kind: 'source', body: statement.query, attachments }));
}

export function rangeFrame<R>(runner: FrameRunner, bounds: readonly (number | bigint | undefined)[]): DataFrame<R> {
  const given = bounds.slice(
    0,
    Math.max(
      0,
      bounds.findLastIndex((bound) => bound !== undefined),
    ) + 1,
  );
  for (const bound of given) {
    if (typeof bound !== 'bigint' && !Number.isSafeInteger(bound))
      throw invalidArgument('A bound of range', 'an integer', bound);
  }
  return relationFrame(runner, { kind: 'tableFunction', call: callSyntax('range', given.map(operand)), span: BUILT });
}

export function dataFrame<R>(
  runner: FrameRunner,
  data: Table | readonly object[],
  schema?: string | readonly string[],
): DataFrame<R> {
  const { settings } = runner.session;
  const attached = (table: Steps<MemoryTable>): DataFrame<R> => attachedFrame(runner, heldTable('data', atOnce(table)));
  if (Array.isArray(data)) {
    if (schema === undefined) return attached(tableOfObjects('data', data, settings.batchRows));
    if (typeof schema === 'string') return attached(tableOfDeclared(data, schemaOf('The schema', schema), settings));
    return dataFrame(runner, numberedRows(data, schema))
      .toDF(...schema)
      .as();
  }
  if (!isArrowTable(data)) throw invalidArgument('The data', 'an array of rows or an Arrow table', data);
  if (schema !== undefined) throw invalidArgument('The schema', 'left out, as an Arrow table has its own', schema);
  return attached(fromArrowTable(data, settings.batchRows));
}

/** Arrays of values as objects, keyed by position: names such as `2024` would change the order of properties. */
function numberedRows(rows: readonly unknown[], names: readonly string[]): object[] {
  checkNames('The schema', names);
  return rows.map((row) => {
    if (Array.isArray(row) && row.length === names.length)
      return Object.fromEntries(names.map((_, i) => [`_${i + 1}`, row[i]]));
    throw invalidArgument('A row of data', `an array of ${names.length} values, one for each name`, row);
  });
}

/** A DataFrame keeps reading the temporary view that it was made from, even once it has taken over that name. */
function attachTemporary({ session }: FrameRunner, tables: readonly TableName[]): Attachments {
  const attachments = new Map<string, Relation>();
  for (const table of tables) {
    const relation = session.catalog.temporaryNamed(table.parts.map(({ text }) => text).join('.'));
    if (!relation) continue;
    attachments.set(relation.key, relation);
    Object.assign(table, { attachment: relation.key });
  }
  return attachments;
}
