import {
  allOf,
  anyOf,
  type ColumnRef,
  canFail,
  columnsOf,
  conjunctsOf,
  type Expr,
  isDeterministic,
  substitute,
} from '@coppice/core';
import { definitionsOf, filterBy, idsOf } from '../logical/build.ts';
import { distinctExprs, Meanings } from '../logical/equivalence.ts';
import { type Aggregate, type CommonQuery, outputOf, type Plan, passThrough, type Scan } from '../logical/plan.ts';
import { readsOnly, splitBy } from '../logical/predicates.ts';
import { beforeGrouping, isOnGroupKeys, keyIdsOf } from './facts/group-keys.ts';

/** A scan of a shared query, and the filter right above it. */
export interface Reading {
  readonly scan: Scan;
  readonly condition: Expr | undefined;
}

/** What one scan asks for, in terms of the query's own columns. */
interface Wish {
  readonly columns: readonly Expr[];
  readonly conjuncts: readonly Expr[];
}

/** The columns and the rows of a query that some scan of it wants. */
export function wantedByReaders(common: CommonQuery, readings: readonly Reading[]): Plan {
  const { query } = common;
  const byName = new Map(outputOf(query).map((column) => [column.name, column]));
  const wishes = readings.map(({ scan, condition }): Wish => {
    const own = new Map(scan.columns.map((column) => [column.id, byName.get(column.name) ?? column]));
    const conjuncts = condition ? conjunctsOf(condition).filter(isDeterministic) : [];
    return { columns: [...own.values()], conjuncts: conjuncts.map((conjunct) => substitute(conjunct, own)) };
  });
  const read = idsOf(columnsOf(wishes.flatMap(({ columns }) => columns)));
  const columns = outputOf(query).filter(({ id }) => read.has(id));
  const rows = filterBy(wantedByAny(wishes.map(({ conjuncts }) => conjuncts)), withGuardedCalls(common, wishes));
  return { kind: 'project', items: columns.map(passThrough), input: rows };
}

/**
 * Puts a scan's conditions on the keys of a shared aggregate first, as pushing them below an aggregate of its own would.
 * The rest then never meet a group that it does not want, whose results may not even have been computed.
 */
export function withKeysFirst({ columns, table }: Scan, condition: Expr): Expr {
  const keys = idsOf(columns.filter(({ name }) => table.common?.keys?.includes(name)));
  const [onKeys, others] = splitBy(conjunctsOf(condition), (each) => isOnKeys(each, keys));
  return onKeys.length === 0 ? condition : allOf([...onKeys, ...others]);
}

function isOnKeys(conjunct: Expr, keys: ReadonlySet<number>): boolean {
  return isDeterministic(conjunct) && isOnGroupKeys(conjunct, columnsOf([conjunct]), keys);
}

/**
 * Keeps each call of a shared aggregate to the groups of the scans that read it. Otherwise `sum(x / k)` would fail for
 * a scan with `k <> 0`, because another scan wants something else of every group.
 */
function withGuardedCalls({ query, keys }: CommonQuery, wishes: readonly Wish[]): Plan {
  if (!keys || query.kind !== 'project' || query.input.kind !== 'aggregate') return query;
  const definitions = definitionsOf(query.items);
  const below = (exprs: readonly Expr[]): Expr[] => exprs.map((expr) => substitute(expr, definitions));
  const wishesBelow = wishes.map(({ columns, conjuncts }) => ({
    columns: below(columns),
    conjuncts: below(conjuncts),
  }));
  return { ...query, input: guarded(query.input, wishesBelow) };
}

function guarded(aggregate: Aggregate, wishes: readonly Wish[]): Aggregate {
  const keys = keyIdsOf(aggregate.keys);
  const readers = wishes.map(({ columns, conjuncts }) => ({
    read: idsOf(columnsOf(columns)),
    onKeys: conjuncts.filter((each) => isOnKeys(each, keys)).map((each) => beforeGrouping(each, aggregate.keys)),
  }));
  const guardsOf = (some: typeof readers): Expr[] => wantedByAny(some.map(({ onKeys }) => onKeys));
  const aggregates = aggregate.aggregates.map((item) => {
    const { column, call } = item;
    const own = readers.filter(({ read }) => read.has(column.id));
    const guards = own.length === 0 || own.length === readers.length ? [] : guardsOf(own);
    return guards.length === 0
      ? item
      : { column, call: { ...call, filter: allOf([...guards, call.filter ?? []].flat()) } };
  });
  return { ...aggregate, aggregates, input: filterBy(guardsOf(readers), aggregate.input) };
}

/** Conjuncts that hold wherever all those of one filter do. */
function wantedByAny(filters: readonly (readonly Expr[])[]): Expr[] {
  const meanings = filters.map((conjuncts) => new Meanings(conjuncts));
  const isCommon = (conjunct: Expr): boolean => meanings.every((each) => each.has(conjunct));
  const common = safeAmong(filters[0], isCommon).filter(isCommon);
  // In an OR, one that can fail may be moved ahead of any guard.
  const others = filters.map((conjuncts) => safeAmong(conjuncts, () => false).filter((each) => !isCommon(each)));
  // An OR that also reads an aggregate's results stays above it, so each column gets one of its own too.
  const onColumn = ({ id }: ColumnRef): Expr[][] =>
    others.map((conjuncts) => conjuncts.filter((each) => readsOnly(each, new Set([id]))));
  const choices = [others, ...columnsOf(others[0]).map(onColumn)];
  const ors = choices
    .filter((sides) => sides.every(({ length }) => length > 0))
    .map((sides) => anyOf(sides.map(allOf)));
  return distinctExprs([...common, ...ors]);
}

/** Leaves out the conjuncts that can fail and that follow one which will not be there to guard them. */
function safeAmong(conjuncts: readonly Expr[], staysAhead: (conjunct: Expr) => boolean): Expr[] {
  const firstLost = conjuncts.findIndex((conjunct) => conjunct.kind !== 'isNotNull' && !staysAhead(conjunct));
  return conjuncts.filter((conjunct, i) => firstLost < 0 || i <= firstLost || !canFail(conjunct));
}
