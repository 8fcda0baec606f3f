import { columnsOf, type Expr, formatExpr, type Settings } from '@coppice/core';
import { pathsIn } from '../../classify/narrowing.ts';
import { JOIN_SIDES, type Join, type JoinSide, keepsUnmatched, type TableInfo } from '../../logical/plan.ts';
import type { DynamicFilter, PruningVerdict } from '../dynamic-filter.ts';
import { operatorsOf, type PhysicalPlan } from '../plan.ts';
import type { JoinTerms } from './keys.ts';
import type { MethodChoice } from './method.ts';
import { sparkObstacle } from './spark-pruning.ts';
import { originsOf } from './trace.ts';

export interface Candidate extends Omit<DynamicFilter, 'id'> {
  readonly table: TableInfo;
}

/** What was weighed in planning one join. */
export interface Deliberation {
  readonly join: Join;
  readonly inputs: Readonly<Record<JoinSide, PhysicalPlan>>;
  readonly terms: JoinTerms;
  readonly method: MethodChoice;
  readonly first: JoinSide;
  readonly chosen: readonly Candidate[];
  /** By the side that would give the values, whatever the settings allow. */
  readonly possible: Readonly<Record<JoinSide, readonly Candidate[]>>;
  readonly settings: Settings;
}

const SETTING = 'spark.sql.optimizer.dynamicPartitionPruning';

export function verdictOn(facts: Deliberation): PruningVerdict {
  const { join, terms, chosen, first, settings } = facts;
  if (!settings.pruning) return { prunes: false, reason: 'It is switched off: coppice.pruning.enabled is false.' };
  const pruning = chosen.filter(({ onPartitions }) => onPartitions);
  if (pruning.length === 0) {
    const skipping = chosen.filter(({ table }) => settings.filterPushdown && table.format === 'parquet');
    const consolation =
      skipping.length > 0 ? ` It still skips row groups and pages of ${targets(skipping, settings)}.` : '';
    return { prunes: false, reason: obstacle(facts) + consolation };
  }
  const beyondSpark = sparkObstacle(join, terms, first, pruning, settings);
  return {
    prunes: true,
    reason: `The ${first} side runs first, and prunes ${targets(pruning, settings)}.`,
    ...(beyondSpark && { beyondSpark }),
  };
}

function targets(candidates: readonly Candidate[], settings: Settings): string {
  return [...new Set(candidates.map(({ table, target }) => `${table.name} by ${formatExpr(target, settings)}`))].join(
    ', and ',
  );
}

function obstacle({ join, inputs, terms, method, possible, settings }: Deliberation): string {
  const blocked = JOIN_SIDES.find((side) => possible[side].some(({ onPartitions }) => onPartitions));
  if (blocked && !settings.dynamicPruning) return `It is switched off: ${SETTING}.enabled is false.`;
  if (blocked && settings.pruneByBroadcastOnly && (method.strategy !== 'broadcastHash' || method.build !== blocked)) {
    return `The ${blocked} side is not broadcast, and ${SETTING}.reuseBroadcastOnly is true.`;
  }
  if (blocked) return `The ${blocked} side is estimated to be larger than what it could save: see ${SETTING}.useStats.`;

  const keys = [...terms.keys, ...(terms.markKey ? [terms.markKey] : [])];
  if (keys.length === 0) {
    return JOIN_SIDES.some((side) => possible[side].length > 0)
      ? 'The condition is not on partition columns alone.'
      : 'The condition has no equality between the two sides.';
  }
  const partitioned = JOIN_SIDES.find((side) => keys.some((key) => isPartitionKey(inputs[side], key[side])));
  if (partitioned === 'left' && join.mark)
    return 'The subquery is under NOT or OR, or is used as a value, so every row of the left side needs its answer.';
  if (partitioned && keepsUnmatched(join.type, partitioned))
    return `The join type keeps every row of the ${partitioned} side.`;
  if (partitioned && terms.markKey && isPartitionKey(inputs.right, terms.markKey.right))
    return 'A NULL anywhere in the subquery changes the answer of IN, so all of it is read.';
  if (partitioned) return 'The key is a struct or an array. Compare its parts one by one to prune.';
  if (JOIN_SIDES.some((side) => keys.some((key) => feedsHiddenPartition(inputs[side], key[side]))))
    return settings.filterPushdown
      ? 'The key is the source of a hidden partition, which rules out files as their statistics do.'
      : 'The key is the source of a hidden partition, and spark.sql.parquet.filterPushdown is false.';
  const isOutOfReach = JOIN_SIDES.some(
    (side) => keys.every((key) => originsOf(inputs[side], key[side]).length === 0) && hasPartitions(inputs[side]),
  );
  if (isOutOfReach && JOIN_SIDES.some((side) => operatorsOf(inputs[side]).some(({ kind }) => kind === 'sharedScan')))
    return 'The rows come from a random CTE, whose other uses need them too.';
  return isOutOfReach
    ? 'The key is not a partition column, or a limit, an aggregate or an outer join stands between it and its scan.'
    : 'The key is not a partition column.';
}

function isPartitionKey(input: PhysicalPlan, key: Expr): boolean {
  return originsOf(input, key).some(({ scan, expr }) =>
    columnsOf([expr]).every(({ name }) => scan.table.partitionColumns.includes(name)),
  );
}

function feedsHiddenPartition(input: PhysicalPlan, key: Expr): boolean {
  return originsOf(input, key).some(({ scan, expr }) =>
    pathsIn(expr).some((path) => scan.table.hiddenPartitions?.some((hidden) => hidden.path === path)),
  );
}

function hasPartitions(input: PhysicalPlan): boolean {
  return operatorsOf(input).some(
    (operator) => operator.kind === 'fileScan' && operator.table.partitionColumns.length > 0,
  );
}
