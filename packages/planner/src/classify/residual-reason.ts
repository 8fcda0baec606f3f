import {
  type ColumnRef,
  childrenOf,
  columnsOf,
  type EvalContext,
  type Expr,
  forEachExprInSteps,
  formatSql,
  formatSqlInSteps,
  isDeterministic,
  isNested,
  mapInSteps,
  type Steps,
  someChild,
} from '@coppice/core';
import { columnPath, isLiteral, splitBy } from '../logical/predicates.ts';
import { isPushable } from './source-filter.ts';

/** Why neither directory names nor the reader's vocabulary cover a conjunct, as one sentence. */
export function* residualReason(
  conjunct: Expr,
  partitionIds: ReadonlySet<number>,
  context: EvalContext,
): Steps<string> {
  if (!isDeterministic(conjunct))
    return 'Its result changes from one evaluation to the next, so nothing can predict it.';
  const [partition, data] = splitBy(columnsOf([conjunct]), ({ id }) => partitionIds.has(id));
  if (data.length === 0) return 'It reads no column, so there is nothing to skip by.';
  if (partition.length > 0) {
    const sides = `${listed(partition)}, from directory names, and ${listed(data)}, from inside the files`;
    return conjunct.kind === 'or'
      ? `Its OR joins ${sides}, so neither source can decide it alone.`
      : `It needs both ${sides}.`;
  }
  const obstacle = firstObstacle(conjunct);
  const cause = yield* causeOf(obstacle, context);
  return conjunct.kind === 'or' ? `An OR is pushed only if every side can be. ${cause}` : cause;
}

function firstObstacle(predicate: Expr): Expr {
  if (predicate.kind !== 'and' && predicate.kind !== 'or' && predicate.kind !== 'not') return predicate;
  const blocked = childrenOf(predicate).find((operand) => !isPushable(operand));
  return blocked ? firstObstacle(blocked) : predicate;
}

function* causeOf(test: Expr, context: EvalContext): Steps<string> {
  const paths = yield* pathsIn(test);
  const names = [...new Set(yield* mapInSteps(paths, (path) => formatSql(path, context)))];
  if (names.length === 0) return 'One of its parts reads no column.';
  if (names.length > 1) return `Statistics describe ${inWords(names)} one at a time, not how they combine in a row.`;
  const [name] = names;
  if (isNested(paths[0].type)) return `Statistics say nothing about the contents of ${name} in any one row.`;
  const computed = childrenOf(test).find((operand) => !isLiteral(operand) && !columnPath(operand));
  if (computed && test.kind !== 'case')
    return `Statistics describe ${name} itself, not ${yield* formatSqlInSteps(computed, context)}.`;
  return `The least and greatest ${name} do not tell whether ${yield* formatSqlInSteps(test, context)} holds.`;
}

function* pathsIn(root: Expr): Steps<Expr[]> {
  const paths: Expr[] = [];
  const visit = (expr: Expr): boolean => {
    if (expr.kind === 'lambda') for (const column of columnsOf([expr])) paths.push(column);
    else if (columnPath(expr)) paths.push(expr);
    else someChild(expr, visit);
    return false;
  };
  function* visitLong(long: Expr): Steps<void> {
    if (long.kind === 'lambda' || columnPath(long)) visit(long);
    else yield* forEachExprInSteps(childrenOf(long), visit, visitLong);
  }
  yield* forEachExprInSteps([root], visit, visitLong);
  return paths;
}

function listed(columns: readonly ColumnRef[]): string {
  return inWords(columns.map(({ name }) => name));
}

const MOST_NAMED = 4;

function inWords(names: readonly string[]): string {
  const shown =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED - 1), `${names.length - MOST_NAMED + 1} more`] : names;
  return shown.length === 1 ? shown[0] : `${shown.slice(0, -1).join(', ')} and ${shown[shown.length - 1]}`;
}
