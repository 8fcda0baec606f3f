import {
  type Call,
  type ColumnRef,
  childrenOf,
  columnsOf,
  conjunctsOf,
  type Expr,
  isDeterministic,
  isRegisteredCall,
} from '@coppice/core';
import { idsOf } from '../logical/build.ts';
import { windowExprs } from '../logical/tree.ts';
import { type FileScanExec, operatorsOf, type PhysicalPlan } from '../physical/plan.ts';
import { operatorInWords } from './operator-words.ts';

/** A condition on partition columns alone that is tested too late to prune. */
export interface HeldCondition {
  readonly condition: Expr;
  readonly reason: string;
}

/** `path` has the operators from the scan upwards. */
export function heldConditions(scan: FileScanExec, path: readonly PhysicalPlan[]): HeldCondition[] {
  const partitions = idsOf(scan.output.filter(({ name }) => scan.table.partitionColumns.includes(name)));
  const known = new Set(partitions);
  const isOnPartitions = (expr: Expr): boolean => {
    const read = columnsOf([expr]);
    return read.length > 0 && read.every(({ id }) => known.has(id));
  };
  return path.flatMap((operator, i) => {
    for (const { column, expr } of definitionsIn(operator, path[i - 1])) if (isOnPartitions(expr)) known.add(column.id);
    if (operator.kind !== 'filter') return [];
    const conditions = conjunctsOf(operator.condition).filter(isOnPartitions);
    // The optimizer adds IS NOT NULL, which would not prune in any case.
    return conditions
      .filter(({ kind }) => kind !== 'isNotNull')
      .map((condition) => ({ condition, reason: reasonFor(condition, path.slice(0, i)) }));
  });
}

/** The columns that an operator makes from those of its input `below`. */
function definitionsIn(operator: PhysicalPlan, below: PhysicalPlan): readonly { column: ColumnRef; expr: Expr }[] {
  if (operator.kind === 'project' || operator.kind === 'sharedScan') return operator.items;
  if (operator.kind === 'hashAggregate') return operator.keys;
  return operator.kind === 'union' ? operator.output.map((column, i) => ({ column, expr: below.output[i] })) : [];
}

/** The optimizer has moved the condition down as far as it can go, so the nearest obstacle is the one that held it. */
function reasonFor(condition: Expr, below: readonly PhysicalPlan[]): string {
  const own = randomCall([condition]);
  if (own) return `It calls ${blamed(own)}`;
  for (const operator of below.toReversed()) {
    // A registered call in an aggregate or a window has been moved into the projection below it.
    const input = operator.kind === 'hashAggregate' || operator.kind === 'window' ? operator.input : undefined;
    const call = randomCall([...exprsIn(operator), ...(input?.kind === 'project' ? exprsIn(input) : [])]);
    if (call) return `It is tested after a call of ${blamed(call)}`;
    if (operator.kind === 'sharedScan')
      return `It is tested after ${operatorInWords(operator)}, whose rows serve all of its readers.`;
    if (!['project', 'filter', 'sort', 'union', 'fileScan'].includes(operator.kind))
      return `It is tested after ${operatorInWords(operator)}, since dropping rows before that would change the answer.`;
  }
  return 'It would grow too large if it were restated on the columns of the table.';
}

function blamed(call: Call): string {
  const name = call.alias ?? call.name;
  return isRegisteredCall(call)
    ? `${name}, which is not deterministic. If equal arguments give it equal results, register it with deterministic: true.`
    : `${name}, which is not deterministic. Filter the rows in a subquery, before that call.`;
}

/** The innermost call that makes one of these nondeterministic. */
function randomCall(exprs: readonly Expr[]): Call | undefined {
  const random = exprs.find((expr) => !isDeterministic(expr));
  return random && (randomCall(childrenOf(random)) ?? (random.kind === 'call' ? random : undefined));
}

function exprsIn(operator: PhysicalPlan): readonly Expr[] {
  switch (operator.kind) {
    case 'filter':
      return [operator.condition];
    case 'project':
      return operator.items.map(({ expr }) => expr);
    case 'sort':
      return operator.keys.map(({ expr }) => expr);
    case 'hashAggregate':
      return [...operator.keys.map(({ expr }) => expr), ...operator.aggregates.flatMap(({ call }) => call.args)];
    case 'window':
      return windowExprs(operator);
    case 'generate':
      return [operator.array];
    case 'sharedScan':
      return operator.isCache ? [] : operatorsOf(operator.query).flatMap(exprsIn);
    default:
      return [];
  }
}
