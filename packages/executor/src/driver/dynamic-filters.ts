import {
  type AggregateCall,
  and,
  type Batch,
  type ColumnRef,
  CoppiceError,
  columnRef,
  compare,
  compileExpr,
  type Expr,
  evaluateConstant,
  FALSE,
  inList,
  isFoldable,
  isNull,
  literal,
  mayBeMisread,
  mayTakeLong,
  or,
  type Settings,
  substitute,
  TRUE,
  transformUp,
  type Value,
  valueAt,
  vectorValues,
  withScratch,
} from '@coppice/core';
import type { DynamicFilter, NamedAggregate } from '@coppice/planner';
import { HashAggregation } from '../aggregation/hash-aggregation.ts';
import { KeyTable } from '../hashing/key-table.ts';
import { inSlices } from '../pipeline/slices.ts';

/** Past this many distinct keys, their range stands in for them. Directories are worth many more than row groups. */
const MOST_PARTITION_KEYS = 100_000;
const MOST_DATA_KEYS = 2_000;
/** Keys are counted this many rows at a time, since a side with too many shows it long before a parcel ends. */
const COUNTED_ROWS = 8192;

/** The condition that a dynamic filter becomes, given every row of the side that ran first. */
export async function conditionOf(
  filter: DynamicFilter,
  batches: Iterable<Batch>,
  layout: readonly ColumnRef[],
  settings: Settings,
): Promise<Expr> {
  const { target, source, nullSafe, onPartitions, checksRows } = filter;
  const [first] = batches;
  if (first === undefined) return FALSE;
  if (!source) return withRowValues(target, first, layout, settings);
  const keys = await distinctValues(
    source,
    batches,
    layout,
    onPartitions || checksRows ? MOST_PARTITION_KEYS : MOST_DATA_KEYS,
    settings,
  );
  if (keys?.some(mayBeMisread)) return TRUE;
  const present = keys?.filter((key) => key !== null).map((key) => literal(key, target.type));
  const matches = present
    ? present.length > 0
      ? inList(target, present)
      : FALSE
    : await withinRange(target, source, batches, layout, settings);
  return nullSafe && (keys?.includes(null) ?? true) ? or(matches, isNull(target)) : matches;
}

async function distinctValues(
  key: Expr,
  batches: Iterable<Batch>,
  layout: readonly ColumnRef[],
  most: number,
  settings: Settings,
): Promise<Value[] | undefined> {
  const table = new KeyTable([key.type]);
  const evaluate = compileExpr(key, layout, settings);
  for await (const rows of inSlices(batches, [key], COUNTED_ROWS)) {
    withScratch(() => table.insert([evaluate(rows)], rows.length));
    if (table.count > most) return undefined;
  }
  return vectorValues(table.keys()[0]);
}

/** NaN is the greatest number here as in the comparisons, so it needs no care. */
async function withinRange(
  target: Expr,
  key: Expr,
  batches: Iterable<Batch>,
  layout: readonly ColumnRef[],
  settings: Settings,
): Promise<Expr> {
  const { type } = key;
  const aggregates = ['min', 'max'].map((name): NamedAggregate => {
    const call: AggregateCall = { name, type, args: [key], distinct: false };
    return { column: columnRef(-1, name, type), call };
  });
  const aggregation = new HashAggregation({ keys: [], aggregates }, layout, settings);
  for await (const rows of inSlices(batches, [key])) withScratch(() => aggregation.add(rows));
  const [{ columns }] = aggregation.finish(1);
  const [min, max] = columns.map((column) => literal(valueAt(column, 0), type));
  if (mayBeMisread([min.value, max.value])) return TRUE;
  return and(compare('>=', target, min), compare('<=', target, max));
}

function withRowValues(predicate: Expr, row: Batch, layout: readonly ColumnRef[], settings: Settings): Expr {
  const values = new Map(layout.map(({ id, type }, i) => [id, literal(valueAt(row.columns[i], 0), type)]));
  if ([...values.values()].some(({ value }) => mayBeMisread(value))) return TRUE;
  return transformUp(substitute(predicate, values), (node) => {
    try {
      return isFoldable(node) && !mayTakeLong(node) ? literal(evaluateConstant(node, settings), node.type) : node;
    } catch (error) {
      // The join raises it, if a row gets that far.
      if (error instanceof CoppiceError) return node;
      throw error;
    }
  });
}
