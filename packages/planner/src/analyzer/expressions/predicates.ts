import {
  allOf,
  and,
  anyOf,
  BOOLEAN,
  type Expr,
  INT,
  isNotNull,
  isNull,
  isRepeatable,
  literal,
  not,
  resolveBoolean,
  resolveCall,
  resolveComparison,
  resolveSubscript,
  STRING,
  typeMismatch,
} from '@coppice/core';
import type { IsSyntax, LikeSyntax } from '@coppice/sql';
import type { ExpressionContext } from '../context.ts';

// These predicates have no node of their own. They become what Spark's optimizer makes of them.

export function bindIs({ test, negated }: IsSyntax, input: Expr): Expr {
  if (test === 'null' || test === 'unknown') {
    if (test === 'unknown' && input.type.kind === 'string') {
      throw typeMismatch('UNEXPECTED_INPUT_TYPE', 'IS UNKNOWN tests a BOOLEAN, and this is STRING.', 'Write IS NULL.');
    }
    const tested = test === 'null' ? input : resolveBoolean(input);
    return negated ? isNotNull(tested) : isNull(tested);
  }
  const same = resolveComparison('<=>', input, literal(test === 'true', BOOLEAN));
  return negated ? not(same) : same;
}

export function bindBetween(input: Expr, low: Expr, high: Expr, context: ExpressionContext): Expr {
  const { value, around } = shared(input, context);
  return around(and(resolveComparison('>=', value, low), resolveComparison('<=', value, high)));
}

export function bindLike(syntax: LikeSyntax, input: Expr, patterns: readonly Expr[], context: ExpressionContext): Expr {
  const escapeArgs = syntax.escape === undefined ? [] : [literal(syntax.escape, STRING)];
  const matches = (value: Expr, pattern: Expr): Expr => {
    const match = resolveCall(syntax.operator, [value, pattern, ...escapeArgs], context);
    return syntax.negated ? not(match) : match;
  };
  if (!syntax.quantifier) return matches(input, patterns[0]);
  const texts = patterns.flatMap((pattern) =>
    pattern.kind === 'literal' && typeof pattern.value === 'string' ? [pattern.value] : [],
  );
  if (texts.length === patterns.length && syntax.operator !== 'rlike' && syntax.escape === undefined) {
    const isFolded = syntax.operator === 'ilike';
    const args = [
      isFolded ? resolveCall('lower', [input], context) : input,
      ...texts.map((text) => literal(isFolded ? text.toLowerCase() : text, STRING)),
    ];
    return resolveCall(`${syntax.negated ? 'not' : ''}like${syntax.quantifier}`, args, context);
  }
  const combine = syntax.quantifier === 'any' ? anyOf : allOf;
  const { value, around } = shared(input, context);
  return around(combine(patterns.map((pattern) => matches(value, pattern))));
}

interface SharedInput {
  /** Stands for the input, any number of times. */
  readonly value: Expr;
  /** Completes the expression that reads `value`. */
  readonly around: (body: Expr) => Expr;
}

function copied(input: Expr): SharedInput {
  return { value: input, around: (body) => body };
}

/** As `shared`, for a form that Spark's plans show with copies of any repeatable input. */
export function drawnOnce(input: Expr, context: ExpressionContext): SharedInput {
  return isRepeatable(input) ? copied(input) : shared(input, context);
}

/**
 * For an expression that reads `input` several times. Two copies of `rand()` would be two numbers, and copies of
 * a nested BETWEEN would double at each level, so those are computed once, as the argument of a lambda.
 */
function shared(input: Expr, context: ExpressionContext): SharedInput {
  if (input.kind !== 'and' && isRepeatable(input)) return copied(input);
  const value = context.ids.newColumn('value', input.type);
  const around = (body: Expr): Expr => {
    const lambda: Expr = { kind: 'lambda', type: body.type, params: [value], body };
    const results = resolveCall('transform', [resolveCall('array', [input], context), lambda], context);
    return resolveSubscript(results, literal(0, INT));
  };
  return { value, around };
}
