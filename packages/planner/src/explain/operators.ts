import { internalError, mapEachInSteps, mapInSteps, type Steps } from '@coppice/core';
import type { TextStyle } from '../classify/filter-lists.ts';
import { JOIN_SIDES, type JoinSide } from '../logical/plan.ts';
import { type FileScanExec, inputsOf, type JoinExec, operatorsOf, type PhysicalPlan } from '../physical/plan.ts';
import type { JoinProfile, QueryProfile, RequestCounters, ScanCounters } from '../physical/profile.ts';
import type { QueryPlan } from '../plan-query.ts';
import { joinWording, preparations } from './joins.ts';
import { bracketed, limitText, Phrases } from './phrases.ts';
import { describeScan, PARTITION_WRAPPER } from './scans.ts';
import { generateText, rangeText, windowText } from './windows.ts';
import { type Properties, type Wording, worded } from './wording.ts';

/** All that any mode of EXPLAIN says about one operator. It is safe to write as JSON. */
export interface OperatorDescription extends Wording {
  readonly id: number;
  readonly output: readonly string[];
  /** These three are present after a run. */
  readonly rows?: number;
  readonly milliseconds?: number;
  readonly funnel?: ScanCounters & { readonly requests?: RequestCounters; readonly notes: readonly string[] };
  readonly spilledBytes?: number;
  readonly inputs: readonly OperatorDescription[];
}

export function* describeOperators(
  query: QueryPlan,
  profile?: QueryProfile,
  style?: TextStyle,
): Steps<OperatorDescription> {
  const phrases = new Phrases(query.context, style);
  // A join's exchanges and sorts are parts of it, and are numbered after the plan's own operators.
  let lastId = query.physical.id;
  const above = (input: OperatorDescription, wording: Wording): OperatorDescription => ({
    id: ++lastId,
    ...wording,
    output: input.output,
    inputs: [input],
  });
  function* describeSide(join: JoinExec, side: JoinSide, run?: JoinProfile): Steps<OperatorDescription> {
    const input = yield* describe(join[side]);
    return (yield* phrases.inSteps((spelled) => preparations(join, side, spelled, run))).reduce(above, input);
  }
  function* describe(operator: PhysicalPlan): Steps<OperatorDescription> {
    const scan = profile?.scans.get(operator.id);
    const run = profile?.joins.get(operator.id);
    const inputs =
      operator.kind === 'join'
        ? yield* mapEachInSteps(JOIN_SIDES, (side) => describeSide(operator, side, run))
        : yield* mapEachInSteps(inputsOf(operator), describe);
    const wording =
      operator.kind === 'fileScan'
        ? yield* fileScanWording(operator, query, phrases)
        : yield* phrases.inSteps((spelled) => wordingOf(operator, spelled, run));
    return {
      id: operator.id,
      ...wording,
      output: yield* mapInSteps(operator.output, (column) => phrases.expr(column)),
      ...profile?.operators.get(operator.id),
      ...(scan && {
        funnel: { ...scan.counters, ...(scan.requests && { requests: scan.requests }), notes: [...scan.notes] },
      }),
      inputs,
    };
  }
  const root = yield* describe(query.physical);
  if (!query.context.adaptive || !operatorsOf(query.physical).some(({ kind }) => kind === 'join')) return root;
  const Arguments = `isFinalPlan=${profile !== undefined}`;
  return above(root, worded('AdaptiveSparkPlan', ` ${Arguments}`, { Arguments }));
}

export function propertyLines(properties: Properties): string[] {
  return Object.entries(properties).map(
    ([label, value]) => `${label}: ${typeof value === 'string' ? value : bracketed(value)}`,
  );
}

function wordingOf(operator: Exclude<PhysicalPlan, FileScanExec>, phrases: Phrases, run?: JoinProfile): Wording {
  const output = (): string => bracketed(phrases.exprs(operator.output));
  switch (operator.kind) {
    case 'memoryScan':
      return worded('InMemoryTableScan', ` ${operator.table.name}${output()}`, { Table: operator.table.name });
    case 'sharedScan':
      return worded(operator.isFirst ? 'SharedScan' : 'ReusedScan', ` ${operator.name}${output()}`, {
        Table: operator.name,
      });
    case 'localScan': {
      const { length } = operator.rows;
      return worded('LocalTableScan', ` ${length === 0 ? '<empty>, ' : ''}${output()}`, { Rows: String(length) });
    }
    case 'filter': {
      const Condition = phrases.expr(operator.condition);
      return worded('Filter', ` ${Condition}`, { Condition });
    }
    case 'project': {
      const Expressions = phrases.items(operator.items);
      return worded('Project', ` ${bracketed(Expressions)}`, { Expressions });
    }
    case 'hashAggregate': {
      const Keys = phrases.items(operator.keys);
      const Functions = operator.aggregates.map(({ call }) => phrases.call(call));
      return worded('HashAggregate', `(keys=${bracketed(Keys)}, functions=${bracketed(Functions)})`, {
        Keys,
        Functions,
      });
    }
    case 'sort': {
      const OrderBy = phrases.sortKeys(operator.keys);
      return worded('Sort', ` ${bracketed(OrderBy)}`, { OrderBy });
    }
    case 'topK': {
      const Arguments = `${limitText(operator.count, operator.offset)}, orderBy=${bracketed(phrases.sortKeys(operator.keys))}`;
      return worded('TakeOrderedAndProject', `(${Arguments}, output=${output()})`, { Arguments });
    }
    case 'join':
      return joinWording(operator, phrases, run);
    case 'window': {
      const { groupLimit } = operator;
      const Arguments = windowText(operator, phrases);
      if (!groupLimit) return worded('Window', ` ${Arguments}`, { Arguments });
      const GroupLimit = `${groupLimit.ranking} <= ${groupLimit.count}`;
      return worded('Window', ` ${Arguments}, GroupLimit: ${GroupLimit}`, { Arguments, GroupLimit });
    }
    case 'generate': {
      const Arguments = generateText(operator, phrases);
      return worded('Generate', ` ${Arguments}`, { Arguments });
    }
    case 'range':
      return worded('Range', ` ${rangeText(operator)}`, { Arguments: rangeText(operator) });
    case 'union':
      return worded('Union', '', {});
    case 'limit': {
      const Arguments = limitText(operator.count, operator.offset);
      return worded('CollectLimit', `(${Arguments})`, { Arguments });
    }
  }
}

function* fileScanWording({ id, table, spec }: FileScanExec, query: QueryPlan, phrases: Phrases): Steps<Wording> {
  const planned = query.scans.find(({ operator }) => operator.id === id);
  if (planned === undefined) throw internalError(`Scan ${id} is not part of this query.`);
  const scan = yield* describeScan(planned, query, phrases.style);
  const pruning = scan.dynamicFilters.filter((filter) => filter.startsWith(PARTITION_WRAPPER));
  const ours = {
    ResidualFilters: scan.residualFilters,
    DerivedFilters: scan.derivedFilters,
    DynamicFilters: scan.dynamicFilters.filter((filter) => !pruning.includes(filter)),
  };
  const properties: Properties = {
    ...(spec.buckets && {
      Bucketed: `${spec.buckets.count} by ${spec.buckets.columns.map(({ name }) => name).join(', ')}`,
    }),
    DataFilters: scan.dataFilters,
    Format: 'Parquet',
    Location: (table.partCount ?? 0) > 1 ? `${table.partCount} paths in ${table.location}` : table.location,
    PartitionFilters: [...scan.partitionFilters, ...pruning],
    PushedFilters: scan.pushedFilters,
    ReadSchema: scan.readSchema,
    ...Object.fromEntries(Object.entries(ours).filter(([, filters]) => filters.length > 0)),
    ...(spec.summary && { Shortcut: 'footers answer for the row groups that match whole' }),
  };
  const name = 'FileScan parquet';
  const columns = bracketed(phrases.exprs(planned.columns), ',');
  return {
    name,
    summary: `${name} ${columns} ${propertyLines(properties).join(', ')}`,
    properties,
    reasons: scan.reasons,
  };
}
