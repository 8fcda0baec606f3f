import type { PhysicalPlan } from '../physical/plan.ts';

/** An operator as the author of the query would know it, for use in a sentence. */
export function operatorInWords(operator: PhysicalPlan): string {
  switch (operator.kind) {
    case 'hashAggregate': {
      const { keys, aggregates } = operator;
      if (aggregates.length > 0) return `the aggregate ${aggregates[0].column.name}`;
      return keys.length > 0 ? `the grouping by ${keys[0].column.name}` : 'an aggregate';
    }
    case 'limit':
    case 'topK':
      return 'a LIMIT';
    case 'join':
      return ['left', 'right', 'full'].includes(operator.type) ? 'an outer join' : 'a join';
    case 'generate':
      return 'a generator';
    case 'sharedScan':
      return operator.isCache ? 'a cache' : `the shared query ${operator.name}`;
    default:
      return `a ${operator.kind}`;
  }
}
