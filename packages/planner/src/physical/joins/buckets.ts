import { type Expr, isDeterministic, nameKey, substitute } from '@coppice/core';
import { definitionsOf } from '../../logical/build.ts';
import type { JoinSide } from '../../logical/plan.ts';
import type { JoinExec, JoinKey, PhysicalPlan } from '../plan.ts';

/** Present when equal keys lie in the same bucket of both sides, so that neither has to be split again. */
export function sharedBuckets(
  keys: readonly JoinKey[],
  inputs: Readonly<Record<JoinSide, PhysicalPlan>>,
): JoinExec['buckets'] {
  const left = bucketsBelow(
    inputs.left,
    keys.map((key) => key.left),
  );
  const right = bucketsBelow(
    inputs.right,
    keys.map((key) => key.right),
  );
  if (!left || !right || left.count !== right.count || left.keys.length !== right.keys.length) return undefined;
  const areAlike = left.keys.every((positions, i) => positions.some((position) => right.keys[i].includes(position)));
  return areAlike ? { count: left.count, scans: [left.scan, right.scan] } : undefined;
}

/** For each bucket column of the one scan below, the positions of the keys that are that column. */
function bucketsBelow(
  plan: PhysicalPlan,
  keys: readonly Expr[],
): { scan: number; count: number; keys: number[][] } | undefined {
  // Each bucket is a run of its own, in which a seeded function would draw the same values again.
  if (plan.kind === 'filter' && isDeterministic(plan.condition)) return bucketsBelow(plan.input, keys);
  if (plan.kind === 'project' && plan.items.every(({ expr }) => isDeterministic(expr)))
    return bucketsBelow(
      plan.input,
      keys.map((key) => substitute(key, definitionsOf(plan.items))),
    );
  if (plan.kind !== 'fileScan' || !plan.spec.buckets) return undefined;
  const { columns, count } = plan.spec.buckets;
  const positionsOf = (name: string): number[] =>
    keys.flatMap((key, i) => (key.kind === 'column' && nameKey(key.name) === nameKey(name) ? [i] : []));
  return { scan: plan.id, count, keys: columns.map(({ name }) => positionsOf(name)) };
}
