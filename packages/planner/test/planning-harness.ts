import { atOnce, DEFAULT_SETTINGS, INT } from '@coppice/core';
import { parseSchema, parseStatement } from '@coppice/sql';
import { analyze, analyzePredicate, ColumnIds, planQuery } from '../src/index.ts';
import { BATCHES } from '../src/optimizer/batches.ts';
import { runBatches } from '../src/optimizer/driver.ts';

export function tableOf(name, schema, partitionColumns = [], format = 'parquet') {
  const columns = parseSchema(schema);
  return { key: name, name, format, location: `/lake/${name}`, columns, partitionColumns, estimatedBytes: 0 };
}

const JS = { name: 'js', params: { value: INT }, returns: INT, registered: true, row: (value) => value };

export function contextOf(settings = {}) {
  return {
    settings: { ...DEFAULT_SETTINGS, ...settings },
    ids: new ColumnIds(),
    parameters: () => undefined,
    now: 0n,
    functions: new Map([['js', JS]]),
  };
}

function analyzedIn(sql, tables, settings) {
  const context = { ...contextOf(settings), table: ({ parts }) => tables.find(({ name }) => name === parts[0]) };
  return [analyze(parseStatement(sql).query, context), context];
}

export function planned(sql, tables, settings = {}) {
  return atOnce(planQuery(...analyzedIn(sql, tables, settings)));
}

/** As `planned`, but it stops before operators are chosen. */
export function optimizedOnly(sql, tables, settings = {}) {
  const [analyzed, context] = analyzedIn(sql, tables, settings);
  const { plan, trace } = atOnce(runBatches(analyzed, BATCHES, context));
  return { analyzed, optimized: plan, trace, context: context.settings };
}

/** The arguments of `classifyPredicate`. */
export function predicateOn(table, sql, settings = {}) {
  const context = contextOf(settings);
  const columns = table.columns.map(({ name, type }) => context.ids.newColumn(name, type));
  return { condition: analyzePredicate(sql, columns, context), table, columns, context };
}
