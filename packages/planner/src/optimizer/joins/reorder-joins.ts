import type { Steps } from '@coppice/core';
import { isIdentity } from '../../logical/build.ts';
import { outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { rewriteInputs } from '../../logical/plan-walk.ts';
import type { Rule } from '../rule.ts';
import { isReorderable, JoinGraph } from './join-graph.ts';
import { orderJoins } from './join-order.ts';

/**
 * Orders each cluster of inner joins by estimated size: the largest relation streams through on the left,
 * and meets first what leaves least of it. An outer join ends a cluster:
 * `a LEFT JOIN (b JOIN c ON b.j = c.j) ON a.k = b.k` keeps rows of `a` that joining `c` last would drop.
 */
export const reorderJoins: Rule = { name: 'ReorderJoin', needs: ['join'], apply: reordered };

function* reordered(plan: Plan): Steps<Plan> {
  if (!isReorderable(plan)) return yield* rewriteInputs(plan, reordered);
  const relations = new Set(new JoinGraph(plan).relations.map((relation) => relation.plan));
  const inRelations = (node: Plan): Steps<Plan> =>
    relations.has(node) ? reordered(node) : rewriteInputs(node, inRelations);
  const cluster = yield* inRelations(plan);
  // Two relations have one order, and which of them is built is chosen later.
  if (relations.size < 3 || !isReorderable(cluster)) return cluster;

  const graph = new JoinGraph(cluster);
  // A condition on less than two relations is left only when the rule that moves it is excluded.
  if (graph.edges.some(({ members }) => (members & (members - 1n)) === 0n)) return cluster;
  const { plan: input, shape } = yield* orderJoins(graph);
  if (shape === graph.shape) return cluster;
  const items = outputOf(plan).map(passThrough);
  return isIdentity(items, outputOf(input)) ? input : { kind: 'project', items, input };
}
