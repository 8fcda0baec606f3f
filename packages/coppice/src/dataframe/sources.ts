import { atOnce, batchesOfRows, CoppiceError, distinctNames, nameKey, type Steps, type Value } from '@coppice/core';
import { fromArrowTable } from '@coppice/core/arrow';
import type { MemoryTable } from '@coppice/executor';
import { parseStatement, type Relation as RelationSyntax } from '@coppice/sql';
import { isArrowTable, type Table } from 'apache-arrow';
import { checkNames, invalidArgument } from '../api/arguments.ts';
import type { Sql } from '../api/sql-tag.ts';
import { schemaOf } from '../api/table-source.ts';
import type { QueryParameters } from '../session/parameters.ts';
import { tableOfDeclared, tableOfObjects } from '../tables/objects.ts';
import type { Attachments, Relation } from '../tables/relation.ts';
import { TypeInference, toSqlValue } from '../values/infer.ts';
import { operand } from './columns/col.ts';
import { DataFrame } from './dataframe.ts';
import { type FrameRunner, heldTable } from './plans/runner.ts';
import { BUILT, callSyntax, identifier, nameParts, parseFragment, tableSyntax } from './plans/syntax.ts';

export function relationFrame<R>(
  runner: FrameRunner,
  relation: RelationSyntax,
  attachments?: Attachments,
): DataFrame<R> {
  return new DataFrame(
    runner,
    runner.lineageOf({ kind: 'source', body: { kind: 'from', relation, span: BUILT }, attachments }),
  );
}

/** The table has no name that could qualify its columns. */
export function attachedFrame<R>(runner: FrameRunner, table: Relation): DataFrame<R> {
  const query = { kind: 'from', relation: tableSyntax([identifier(table.name)], table.key), span: BUILT } as const;
  return relationFrame(runner, { kind: 'derived', query, span: BUILT }, new Map([[table.key, table]]));
}

export function tableFrame<R>(runner: FrameRunner, name: string): DataFrame<R> {
  return relationFrame(runner, tableSyntax(nameParts(name)));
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
  return new DataFrame(runner, runner.lineageOf({ kind: 'source', body: statement.query }));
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
    checkNames('The schema', schema);
    return attached(tableOfArrays(data, schema, settings.batchRows))
      .toDF(...schema)
      .as();
  }
  if (!isArrowTable(data)) throw invalidArgument('The data', 'an array of rows or an Arrow table', data);
  if (schema !== undefined) throw invalidArgument('The schema', 'left out, as an Arrow table has its own', schema);
  return attached(fromArrowTable(data, settings.batchRows));
}

/** A table's names must differ, so a repeated one gets a suffix here. */
function* tableOfArrays(data: readonly unknown[], names: readonly string[], batchRows: number): Steps<MemoryTable> {
  if (data.length === 0 || names.length === 0) {
    const message = 'Without values, the types of the columns cannot be inferred.';
    throw new CoppiceError({ code: 'UNABLE_TO_INFER_SCHEMA', message, hint: "Give a schema such as 'id INT'." });
  }
  const rows = Array.from(data, (row): readonly unknown[] => {
    if (Array.isArray(row) && row.length === names.length) return row;
    throw invalidArgument('A row of data', `an array of ${names.length} values, one for each name`, row);
  });
  const fields = names.map((name, column) => {
    const inference = new TypeInference(`Column data.${name}`);
    for (const row of rows) inference.add(row[column]);
    return { name, type: inference.type };
  });
  const types = fields.map(({ type }) => type);
  const valuesAt = (row: number): Value[] => types.map((type, column) => toSqlValue(rows[row][column], type));
  return {
    columns: distinctNames(fields, nameKey).map((name, column) => ({ name, type: types[column] })),
    batches: yield* batchesOfRows(types, rows.length, valuesAt, batchRows),
  };
}
