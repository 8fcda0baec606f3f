import { type Expr, INT, isNested, isNotNull } from '@coppice/core';
import { elementTypeOf } from '../../logical/access.ts';
import { filterBy } from '../../logical/build.ts';
import { compareWith } from '../../logical/predicates.ts';
import { bottomUpRule, type Rule } from '../rule.ts';

/**
 * A row with no elements generates nothing, so it can be dropped as early as the scan.
 * Only for a plain column, as anything else would be computed twice.
 * Not for nested elements, as `size` would have all their fields read.
 */
export const inferFiltersFromGenerate: Rule = bottomUpRule('InferFiltersFromGenerate', ['generate'], (plan) => {
  const { array, outer, input } = plan;
  if (outer || array.kind !== 'column' || isNested(elementTypeOf(array.type))) return plan;
  const size: Expr = { kind: 'call', name: 'size', type: INT, args: [array] };
  return { ...plan, input: filterBy([compareWith(size, '>', 0), isNotNull(array)], input) };
});
