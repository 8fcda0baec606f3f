import {
  allOf,
  type ColumnRef,
  CoppiceError,
  columnsOf,
  conjunctsOf,
  type Expr,
  isDeterministic,
  type Span,
  type Steps,
  sqlTypeName,
  TRUE,
} from '@coppice/core';
import type { Expression, Identifier, Join as JoinSyntax } from '@coppice/sql';
import { filterBy, idsOf } from '../../logical/build.ts';
import { type Join, type JoinType, keepsUnmatched, outputOf, type Plan } from '../../logical/plan.ts';
import { isConstant, splitBy } from '../../logical/predicates.ts';
import { at, type QueryContext } from '../context.ts';
import { unsupportedSubquery } from '../decorrelation/domain.ts';
import { Decorrelator, growsFromOneRow, isOneRow } from '../decorrelation/lift.ts';
import { bindFilter } from '../expressions/bind.ts';
import { type Environment, refuseAggregates, rowEnvironment } from '../expressions/environment.ts';
import { Scope, type Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { joinHints } from './hints.ts';
import { commonNames, mergeKeys, usingCondition } from './using.ts';

const JOIN_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  'a join',
  'Compute it in a subquery, and join with that.',
);

export function* analyzeJoin(left: Source, syntax: JoinSyntax, context: QueryContext): Steps<Source> {
  checkForm(syntax);
  const outer = syntax.lateral ? { scopes: [left.scope], aggregate: JOIN_AGGREGATES } : context.outer;
  const right = yield* context.analyzeRelation(syntax.right, { ...context, outer });
  const type: JoinType = syntax.type === 'cross' ? 'inner' : syntax.type;
  const names = syntax.natural
    ? commonNames(left.scope, right.scope).map((text): Identifier => ({ text, span: syntax.span }))
    : syntax.using;

  const subqueries = new Subqueries(context);
  const environment = rowEnvironment(context, Scope.beside(left.scope, right.scope), JOIN_AGGREGATES, subqueries);
  const condition = names ? usingCondition(names, left.scope, right.scope) : yield* bindOn(syntax.on, environment);
  const join: Join = {
    kind: 'join',
    type,
    condition,
    ...joinHints(left.hint, right.hint),
    left: left.plan,
    right: right.plan,
  };
  const plan = at(syntax.span, () =>
    withSubqueries(join, subqueries, (plain) => (syntax.lateral ? lateralJoin(plain, context) : plain)),
  );

  const sides = {
    left: keepsUnmatched(type, 'right') ? left.scope.padded() : left.scope,
    right: keepsUnmatched(type, 'left') ? right.scope.padded() : right.scope,
  };
  const isFilter = type === 'semi' || type === 'anti';
  const joined = { plan, scope: isFilter ? sides.left : Scope.beside(sides.left, sides.right) };
  return names ? mergeKeys(joined, sides, names, type, context.ids) : joined;
}

function checkForm({ type, natural, lateral, on, using, span }: JoinSyntax): void {
  const name = type.toUpperCase();
  if (natural && (lateral || type === 'cross' || type === 'semi' || type === 'anti')) {
    throw invalid(
      'INCOMPATIBLE_JOIN_TYPES',
      `A ${lateral ? 'LATERAL' : name} join cannot be NATURAL.`,
      span,
      'Use ON.',
    );
  }
  if (natural && (on || using)) {
    throw invalid('PARSE_SYNTAX_ERROR', 'A NATURAL join takes no condition.', span, 'Leave out NATURAL.');
  }
  if (lateral && using) {
    throw invalid('UNSUPPORTED_FEATURE.LATERAL_JOIN_USING', 'A LATERAL join cannot take USING.', span, 'Use ON.');
  }
  if (lateral && type !== 'inner' && type !== 'cross' && type !== 'left') {
    throw invalid('INVALID_LATERAL_JOIN_TYPE', `A ${name} join cannot be LATERAL.`, span, 'Use an INNER or LEFT join.');
  }
}

function* bindOn(on: Expression | undefined, environment: Environment): Steps<Expr> {
  if (!on) return TRUE;
  const condition = yield* bindFilter(on, environment);
  if (condition.type.kind !== 'boolean') {
    const message = `The condition of a join must be BOOLEAN, and this is ${sqlTypeName(condition.type)}.`;
    throw invalid('JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE', message, on.span, 'Compare it with something.');
  }
  if (isDeterministic(condition)) return condition;
  const message = 'The condition of a join cannot read a random value.';
  const hint = 'Compute it as a column of one side. A function of yours needs `deterministic: true` to stand here.';
  throw invalid('INVALID_NON_DETERMINISTIC_EXPRESSIONS', message, on.span, hint);
}

function invalid(code: string, message: string, span: Span, hint: string): CoppiceError {
  return new CoppiceError({ code, message, span, hint });
}

/** The subqueries in ON filter the result of an inner join. For any other, each is computed on the side that it reads. */
function withSubqueries(join: Join, subqueries: Subqueries, finish: (join: Join) => Plan): Plan {
  const used = subqueries.readBy([join.condition]);
  if (used.length === 0) return finish(join);
  if (join.type === 'inner') {
    const [after, plain] = splitBy(conjunctsOf(join.condition), (conjunct) => subqueries.readBy([conjunct]).length > 0);
    return subqueries.filter(allOf(after), finish({ ...join, condition: allOf(plain) }));
  }
  let { left, right } = join;
  for (const { column } of used) {
    const reads = (side: Plan, exprs: readonly Expr[] = [column]): boolean => {
      const ids = idsOf(outputOf(side));
      return subqueries.columnsBehind(exprs).some(({ id }) => ids.has(id));
    };
    if (reads(left) && reads(right)) {
      throw unsupportedSubquery(
        'UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION',
        `A subquery in the condition of a ${join.type.toUpperCase()} join cannot read both sides.`,
        'Make it an inner join, or join with the table of the subquery.',
      );
    }
    const uses = usesOf(column, join.condition);
    if (reads(right) || (reads(right, uses) && !reads(left, uses))) right = subqueries.attach([column], right);
    else left = subqueries.attach([column], left);
  }
  return finish({ ...join, left, right });
}

/** The terms that read a column, or their operands. Computed beside those, it leaves keys and one-sided filters as such. */
function usesOf(column: ColumnRef, condition: Expr): Expr[] {
  const holds = (expr: Expr): boolean => columnsOf([expr]).some(({ id }) => id === column.id);
  return conjunctsOf(condition)
    .filter(holds)
    .flatMap((term) => {
      const operands = term.kind === 'compare' ? [term.left, term.right].filter(holds) : [];
      return columnsOf(operands).length > 1 ? operands : [term];
    });
}

function lateralJoin(join: Join, context: QueryContext): Plan {
  const decorrelator = new Decorrelator({ rows: join.left }, context);
  const conjuncts = conjunctsOf(join.condition).filter((conjunct) => !isConstant(conjunct, true));
  if (join.type === 'inner' ? growsFromOneRow(join.right) : isOneRow(join.right) && conjuncts.length === 0) {
    return filterBy(conjuncts, decorrelator.appendRow(join.right));
  }
  const { plan, conditions } = decorrelator.lift(join.right);
  return { ...join, condition: allOf([...conditions, ...conjuncts]), right: plan };
}
