import type { RuleBatch } from './driver.ts';
import { booleanSimplification } from './expressions/boolean-simplification.ts';
import { combineConcats } from './expressions/combine-concats.ts';
import { constantFolding } from './expressions/constant-folding.ts';
import { constantPropagation } from './expressions/constant-propagation.ts';
import { likeSimplification } from './expressions/like-simplification.ts';
import { nullDownPropagation } from './expressions/null-down-propagation.ts';
import { nullPropagation } from './expressions/null-propagation.ts';
import { optimizeIn } from './expressions/optimize-in.ts';
import { pushFoldableIntoBranches } from './expressions/push-foldable-into-branches.ts';
import { reorderAssociativeOperator } from './expressions/reorder-associative-operator.ts';
import { replaceNullWithFalse } from './expressions/replace-null-with-false.ts';
import { simplifyBinaryComparison } from './expressions/simplify-binary-comparison.ts';
import { simplifyCaseConversion } from './expressions/simplify-case-conversion.ts';
import { simplifyCasts } from './expressions/simplify-casts.ts';
import { simplifyConditionals } from './expressions/simplify-conditionals.ts';
import { simplifyExtractValue } from './expressions/simplify-extract-value.ts';
import { unwrapCast } from './expressions/unwrap-cast.ts';
import { eliminateOuterJoin } from './joins/eliminate-outer-join.ts';
import { eliminateUnusedJoin } from './joins/eliminate-unused-join.ts';
import { exposeJoinKeys } from './joins/expose-join-keys.ts';
import { extractSideFilters } from './joins/extract-side-filters.ts';
import { pushDownJoinCondition } from './joins/push-down-join-condition.ts';
import { pushDownSemiJoin } from './joins/push-down-semi-join.ts';
import { relaxSingleJoin } from './joins/relax-single-join.ts';
import { reorderJoins } from './joins/reorder-joins.ts';
import { rewriteMarkJoin } from './joins/rewrite-mark-join.ts';
import { collapseProject } from './operators/collapse-project.ts';
import { collapseWindow } from './operators/collapse-window.ts';
import { eliminateLimits } from './operators/eliminate-limits.ts';
import { eliminateSorts } from './operators/eliminate-sorts.ts';
import { extractSlowCalls } from './operators/extract-slow-calls.ts';
import { foldablePropagation } from './operators/foldable-propagation.ts';
import { inferFilters } from './operators/infer-filters.ts';
import { inferFiltersFromGenerate } from './operators/infer-filters-from-generate.ts';
import { limitPushDown } from './operators/limit-push-down.ts';
import { propagateEmptyRelation } from './operators/propagate-empty-relation.ts';
import { pruneFilters } from './operators/prune-filters.ts';
import { pushDownPredicates } from './operators/push-down-predicates.ts';
import { removeNoopOperators } from './operators/remove-noop-operators.ts';
import { simplifyAggregates } from './operators/simplify-aggregates.ts';
import { columnPruning } from './pruning/column-pruning.ts';
import { narrowJoins } from './pruning/narrow-joins.ts';
import { schemaPruning } from './pruning/schema-pruning.ts';
import type { Rule } from './rule.ts';
import { combineUnions } from './unions/combine-unions.ts';
import { pushProjectionThroughUnion } from './unions/push-projection-through-union.ts';

// Any order gives the same rows. This one is Spark's, so that filters also come out in the same words.
const SIMPLIFY: readonly Rule[] = [
  combineUnions,
  pushProjectionThroughUnion,
  relaxSingleJoin,
  eliminateOuterJoin,
  exposeJoinKeys,
  pushDownJoinCondition,
  pushDownPredicates,
  rewriteMarkJoin,
  pushDownSemiJoin,
  limitPushDown,
  columnPruning,
  eliminateUnusedJoin,
  collapseProject,
  collapseWindow,
  eliminateLimits,
  nullPropagation,
  nullDownPropagation,
  constantPropagation,
  foldablePropagation,
  optimizeIn,
  constantFolding,
  simplifyAggregates,
  reorderAssociativeOperator,
  likeSimplification,
  booleanSimplification,
  simplifyConditionals,
  pushFoldableIntoBranches,
  simplifyBinaryComparison,
  replaceNullWithFalse,
  pruneFilters,
  simplifyCasts,
  simplifyCaseConversion,
  unwrapCast,
  removeNoopOperators,
  simplifyExtractValue,
  combineConcats,
  eliminateSorts,
  propagateEmptyRelation,
];

export const BATCHES: readonly RuleBatch[] = [
  { name: 'Simplify', runs: 'settle', rules: SIMPLIFY },
  { name: 'Infer filters', runs: 'once', rules: [extractSideFilters, inferFiltersFromGenerate, inferFilters] },
  { name: 'Simplify inferred filters', runs: 'settle', rules: SIMPLIFY },
  {
    name: 'Order joins',
    runs: 'once',
    rules: [reorderJoins, collapseProject, extractSlowCalls, columnPruning, removeNoopOperators],
  },
  { name: 'Prune nested fields', runs: 'once', rules: [schemaPruning] },
  { name: 'Narrow joins', runs: 'once', rules: [narrowJoins] },
];
