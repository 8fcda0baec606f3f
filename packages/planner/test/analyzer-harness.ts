import { DEFAULT_SETTINGS, formatExpr } from '@coppice/core';
import { parseSchema, parseStatement } from '@coppice/sql';
import { analyze, ColumnIds, outputOf } from '../src/index.ts';

const SCHEMA = `id INT, name STRING, dept INT, pay DECIMAL(9,2), hired DATE, skills ARRAY<STRING>,
  home STRUCT<city: STRING, zip: INT>, attrs MAP<STRING, INT>`;

/** Analyzes a query in which every table has the same columns. */
export function analyzed(sql, { schema = SCHEMA, parameters = [], settings = {} } = {}) {
  const columns = parseSchema(schema);
  return analyze(parseStatement(sql).query, {
    settings: { ...DEFAULT_SETTINGS, ...settings },
    ids: new ColumnIds(),
    parameters: (key) => parameters[key],
    now: 1_700_000_000_000_000n,
    table: () => ({
      key: 't',
      name: 't',
      format: 'parquet',
      location: '',
      columns,
      partitionColumns: [],
      estimatedBytes: 0,
    }),
  });
}

export function namesOf(sql, options) {
  return outputOf(analyzed(sql, options)).map((column) => column.name);
}

export function failureOf(sql, options) {
  try {
    analyzed(sql, options);
  } catch (error) {
    const { code, span, hint } = error.details ?? { code: String(error) };
    return { code, hint, message: error.message, culprit: span && sql.slice(span.start, span.end) };
  }
  return undefined;
}

const text = (expr) => formatExpr(expr, { timeZone: 'UTC' });
const named = ({ column, expr }) => (expr.id === column.id ? column.name : `${text(expr)} AS ${column.name}`);

/** The steps of a plan above its leaf, in the order in which they run. */
export function stepsOf(sql, options) {
  const steps = [];
  for (let node = analyzed(sql, options); node.input; node = node.input)
    steps.unshift(`${node.kind} ${detailsOf(node)}`);
  return steps;
}

function detailsOf(node) {
  if (node.kind === 'filter') return text(node.condition);
  if (node.kind === 'project') return node.items.map(named).join(', ');
  if (node.kind === 'sort') return node.keys.map((key) => text(key.expr) + (key.descending ? ' DESC' : '')).join(', ');
  if (node.kind === 'limit') return `${node.count} after ${node.offset}`;
  return `[${node.keys.map(named).join(', ')}] [${node.aggregates.map(({ column }) => column.name).join(', ')}]`;
}
