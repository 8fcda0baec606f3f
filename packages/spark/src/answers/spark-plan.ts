import type { OperatorMetrics } from '../protocol/messages.ts';

/** One line of Spark's plan. */
export interface SparkOperator {
  readonly id: number;
  readonly name: string;
  summary: string;
  readonly inputs: SparkOperator[];
}

/** A scan of files. Columns in its filters carry their ids, as in `year#3`. */
export interface SparkScan {
  readonly id: number;
  /** Its name in the cluster's catalog, or else empty. */
  readonly table: string;
  /** As Spark lists its roots, each with its scheme. */
  readonly location: string;
  readonly partitionFilters: string[];
  readonly dataFilters: string[];
  readonly pushedFilters: string[];
  readonly readSchema: string;
  readonly inSubquery: boolean;
}

export interface ParsedPlan {
  readonly root: SparkOperator;
  readonly scans: readonly SparkScan[];
}

const TREE_LINE = /^([ :]*[+:]- )(?:\*\(\d+\) )?(.*)$/s;
const FILE_SCAN =
  /^FileScan \S+ ([^[]*)\[.*?DataFilters: \[(.*)\], Format: .*?, Location: .*?\[(.*)\], PartitionFilters: \[(.*)\], PushedFilters: \[(.*)\], ReadSchema: (struct<.*>)/s;
/** It computes the other side of a join, which the plan also shows in its own place. */
const PRUNING_SUBQUERY = /^Subquery\w* dynamicpruning#/;

/** Reads Spark's plan in its simple mode. */
export function parsePlan(text: string): ParsedPlan {
  const [first = '', ...lines] = text.trim().split('\n').slice(1);
  let count = 0;
  const operator = (summary: string): SparkOperator => ({
    id: ++count,
    name: /\w*/.exec(summary)?.[0] ?? '',
    summary,
    inputs: [],
  });
  const root = operator(first.replace(/^\*\(\d+\) /, ''));
  const open = [{ indent: 0, operator: root }];
  for (const line of lines) {
    const [, branch, summary] = TREE_LINE.exec(line) ?? [];
    // A line break in a constant.
    if (branch === undefined) open[open.length - 1].operator.summary += `\n${line}`;
    else {
      while (open[open.length - 1].indent >= branch.length) open.pop();
      const input = operator(summary);
      open[open.length - 1].operator.inputs.push(input);
      open.push({ indent: branch.length, operator: input });
    }
  }
  return { root, scans: scansUnder(root, false, new Set()) };
}

/** A subquery shows wherever it is used, and runs once. */
function scansUnder({ id, summary, inputs }: SparkOperator, inSubquery: boolean, seen: Set<string>): SparkScan[] {
  const subquery = /^(?:Reused)?Subquery\D*\d+/.exec(summary)?.[0];
  if (subquery && (seen.has(subquery) || PRUNING_SUBQUERY.test(summary))) return [];
  if (subquery) seen.add(subquery);
  const below = inputs.flatMap((input) => scansUnder(input, inSubquery || subquery !== undefined, seen));
  const [, table, data, location, partition, pushed, readSchema] = FILE_SCAN.exec(summary) ?? [];
  if (readSchema === undefined) return below;
  const filters = {
    partitionFilters: filtersIn(partition),
    dataFilters: filtersIn(data),
    pushedFilters: splitList(pushed, ', ', '(['),
  };
  return [{ id, table, location, ...filters, readSchema, inSubquery }, ...below];
}

/** The values of INSET are separated as filters are, but name no column. */
function filtersIn(list: string): string[] {
  const filters: string[] = [];
  for (const part of splitList(list, ', ', '([')) {
    if (filters.length === 0 || /#\d|^dynamicpruning/.test(part)) filters.push(part);
    else filters[filters.length - 1] += `, ${part}`;
  }
  return filters;
}

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '<': '>' };

/** Splits outside brackets. Spark does not quote text, so a constant with an unmatched one joins what follows it. */
export function splitList(list: string, separator: string, openers: string): string[] {
  const parts: string[] = [];
  const expected: string[] = [];
  let start = 0;
  for (let at = 0; at < list.length; at++) {
    if (openers.includes(list[at])) expected.push(CLOSERS[list[at]]);
    else if (list[at] === expected.at(-1)) expected.pop();
    else if (expected.length === 0 && list.startsWith(separator, at)) {
      parts.push(list.slice(start, at));
      start = at + separator.length;
    }
  }
  return list === '' ? [] : [...parts, list.slice(start)];
}

/**
 * What each scan measured, by its id. Metrics name no table, so they are paired with the scans by their order.
 * They leave out subqueries, and whatever adaptive execution dropped, after which no pairing is certain.
 */
export function metricsByScan(
  scans: readonly SparkScan[],
  operators: readonly OperatorMetrics[],
): Map<number, OperatorMetrics> {
  const planned = scans.filter(({ inSubquery }) => !inSubquery);
  const ran = operators.filter(
    ({ name, values }) => name === 'ReusedExchange' || (name.startsWith('Scan ') && 'numFiles' in values),
  );
  if (ran.length !== planned.length) return new Map();
  return new Map(planned.flatMap(({ id }, i) => (ran[i].name === 'ReusedExchange' ? [] : [[id, ran[i]] as const])));
}
