import { type ColumnRef, conjunctsOf, type DataType, type Expr, layoutOf } from '@coppice/core';
import {
  type Aggregate,
  type Filter,
  type Join,
  keepsUnmatched,
  outputOf,
  type Plan,
  rangeLength,
  type TableInfo,
} from './plan.ts';
import { planInputs } from './tree.ts';

/** A guess at a plan's output, from file sizes and the shape of its filters. It is only ever used to choose. */
export interface Estimate {
  readonly rows: number;
  readonly bytes: number;
}

/** Parquet commonly takes about this share of the space that its values take in memory. */
const STORED_SHARE = 0.5;
/** Of a table whose size nobody has looked at. */
const UNKNOWN_BYTES = 2 ** 40;
/** The share of rows that are left after grouping. */
const GROUPED_SHARE = 0.1;
const ELEMENTS_PER_ARRAY = 4;

const estimates = new WeakMap<Plan, Estimate>();

export function estimateOf(plan: Plan): Estimate {
  const known = estimates.get(plan);
  if (known) return known;
  const rows = rowsOf(plan);
  const estimate = { rows, bytes: rows * rowWidth(outputOf(plan)) };
  estimates.set(plan, estimate);
  return estimate;
}

export function isUnsized({ estimatedBytes }: TableInfo): boolean {
  return estimatedBytes >= Number.MAX_SAFE_INTEGER;
}

function rowsOf(plan: Plan): number {
  switch (plan.kind) {
    case 'scan': {
      const { columns, partitionColumns, estimatedBytes, format, statistics } = plan.table;
      if (statistics) return statistics.rows;
      const stored = rowWidth(columns.filter(({ name }) => !partitionColumns.includes(name)));
      return Math.min(estimatedBytes, UNKNOWN_BYTES) / (stored * (format === 'memory' ? 1 : STORED_SHARE));
    }
    case 'local':
      return plan.rows.length;
    case 'filter':
      return estimateOf(plan.input).rows * shareKeptBy(plan);
    case 'project':
    case 'sort':
    case 'window':
      return estimateOf(plan.input).rows;
    case 'generate':
      return estimateOf(plan.input).rows * ELEMENTS_PER_ARRAY;
    case 'range':
      return Number(rangeLength(plan));
    case 'aggregate':
      return plan.keys.length === 0 ? 1 : Math.max(1, groupsOf(plan));
    case 'limit':
      return Math.min(plan.count ?? Infinity, estimateOf(plan.input).rows);
    case 'union':
      return plan.inputs.reduce((sum, input) => sum + estimateOf(input).rows, 0);
    case 'join':
      return joinRows(plan);
  }
}

/** An equality is taken to join a foreign key to a key, so the larger side keeps the share that the smaller has kept. */
function joinRows({ type, condition, left, right }: Join): number {
  const [leftRows, rightRows] = [estimateOf(left).rows, estimateOf(right).rows];
  if (type === 'mark' || type === 'single') return leftRows;
  if (type === 'semi' || type === 'anti') return leftRows / 2;
  const hasKey = conjunctsOf(condition).some(
    (conjunct) => conjunct.kind === 'compare' && ['=', '<=>'].includes(conjunct.op),
  );
  const [larger, smaller] = leftRows / keptShare(left) >= rightRows / keptShare(right) ? [left, right] : [right, left];
  const matches = hasKey
    ? estimateOf(larger).rows * keptShare(smaller)
    : leftRows * rightRows * selectivity(condition, left);
  return Math.max(matches, keepsUnmatched(type, 'left') ? leftRows : 0, keepsUnmatched(type, 'right') ? rightRows : 0);
}

/** The share of its tables' rows that a plan's filters keep. */
export function keptShare(plan: Plan): number {
  switch (plan.kind) {
    case 'filter':
      return keptShare(plan.input) * shareKeptBy(plan);
    case 'project':
    case 'sort':
    case 'aggregate':
    case 'window':
    case 'generate':
      return keptShare(plan.input);
    case 'join':
      return joinShare(plan);
    default:
      return 1;
  }
}

const shares = new WeakMap<Filter, number>();

function shareKeptBy(filter: Filter): number {
  const share = shares.get(filter) ?? selectivity(filter.condition, filter.input);
  shares.set(filter, share);
  return share;
}

function joinShare({ type, condition, left, right }: Join): number {
  if (type !== 'inner' && type !== 'semi') return keptShare(left);
  // A side of one row makes the condition a filter on the other.
  const isFilter = isOneRow(left) || isOneRow(right);
  return keptShare(left) * keptShare(right) * (isFilter ? selectivity(condition, isOneRow(left) ? right : left) : 1);
}

function isOneRow(plan: Plan): boolean {
  return plan.kind === 'project' || plan.kind === 'filter'
    ? isOneRow(plan.input)
    : plan.kind === 'aggregate' && plan.keys.length === 0;
}

const EQUAL_SHARE = 0.1;
const OTHER_SHARE = 1 / 3;
/** Conditions are seldom independent, so many of them are not taken to leave nothing. */
const LEAST_SHARE = 0.001;

function selectivity(condition: Expr, input: Plan): number {
  switch (condition.kind) {
    case 'literal':
    case 'isNotNull':
      return 1;
    // Once a side has reached the bound, the rest of a long junction cannot move it.
    case 'and': {
      const left = selectivity(condition.left, input);
      return Math.max(LEAST_SHARE, left > LEAST_SHARE ? left * selectivity(condition.right, input) : 0);
    }
    case 'or': {
      const left = selectivity(condition.left, input);
      return Math.min(1, left < 1 ? left + selectivity(condition.right, input) : 1);
    }
    case 'not':
      return Math.max(EQUAL_SHARE, 1 - selectivity(condition.input, input));
    case 'in':
      return Math.max(LEAST_SHARE, Math.min(0.5, equalShare([condition.input], input) * condition.list.length));
    case 'isNull':
      return EQUAL_SHARE;
    case 'compare':
      return condition.op === '=' || condition.op === '<=>'
        ? equalShare([condition.left, condition.right], input)
        : OTHER_SHARE;
    default:
      return OTHER_SHARE;
  }
}

function equalShare(operands: readonly Expr[], input: Plan): number {
  const counts = operands.map((operand) => distinctValues(operand, input)).filter((count) => count !== undefined);
  return counts.length > 0 ? 1 / Math.max(1, ...counts) : EQUAL_SHARE;
}

function groupsOf({ keys, input }: Aggregate): number {
  const { rows } = estimateOf(input);
  const combinations = keys.reduce((product, { expr }) => product * (distinctValues(expr, input) ?? Number.NaN), 1);
  return Number.isNaN(combinations) ? rows * GROUPED_SHARE : Math.min(rows, combinations);
}

/** What ANALYZE TABLE counted, for a column that comes unchanged from its scan. */
function distinctValues(expr: Expr, plan: Plan): number | undefined {
  if (expr.kind !== 'column') return undefined;
  if (plan.kind !== 'scan')
    return planInputs(plan)
      .map((input) => distinctValues(expr, input))
      .find((count) => count !== undefined);
  const counts = plan.columns.some(({ id }) => id === expr.id) ? plan.table.statistics?.distinct : undefined;
  return counts && Object.hasOwn(counts, expr.name) ? counts[expr.name] : undefined;
}

export function rowWidth(columns: readonly Pick<ColumnRef, 'type'>[]): number {
  return Math.max(
    1,
    columns.reduce((sum, { type }) => sum + widthOf(type), 0),
  );
}

const WIDTHS = { bool: 1, int32: 4, float: 8, exact: 8, bytes: 20, list: 60 } as const;

function widthOf(type: DataType): number {
  const layout = layoutOf(type);
  return layout === 'struct' ? rowWidth(type.kind === 'struct' ? type.fields : []) : WIDTHS[layout];
}
