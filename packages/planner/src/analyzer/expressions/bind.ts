import {
  allOf,
  anyOf,
  BOOLEAN,
  type Branch,
  CoppiceError,
  type Expr,
  literal,
  mapEachInSteps,
  not,
  resolveBoolean,
  resolveCall,
  resolveCaseInSteps,
  resolveCast,
  resolveComparison,
  resolveField,
  resolveIn,
  resolveSubscript,
  type Steps,
  typeName,
} from '@coppice/core';
import type { BinarySyntax, CaseSyntax, Expression, NameSyntax, UnarySyntax, WhenSyntax } from '@coppice/sql';
import { at, located, placed } from '../context.ts';
import { checkExpressionDepth } from '../limits.ts';
import { dotted, findName, unresolvedColumn } from '../scope.ts';
import { bindCall, bindStruct } from './calls.ts';
import { type Environment, refuseAggregates } from './environment.ts';
import { bindLiteral } from './literals.ts';
import { BARE_FUNCTIONS, HIVE_GROUPING_ID } from './names.ts';
import { isNamedByTypes } from './operator-names.ts';
import { bindBetween, bindIs, bindLike, drawnOnce } from './predicates.ts';
import { matchedValue } from './stars.ts';

/**
 * Resolves the names in an expression, and has core check its types.
 * `unknown` is what an `IN (query)` gives when a NULL leaves it open. Spark has false there, for NOT IN too.
 */
export function* bind(syntax: Expression, outer: Environment, unknown: boolean | null = false): Steps<Expr> {
  const { span } = syntax;
  checkExpressionDepth(outer.depth, span);
  const inner = { ...outer, depth: outer.depth + 1 };
  try {
    // Chains of operators nest deepest, so they are spared the large stack frame of the other forms.
    const expr = yield* syntax.kind === 'binary'
      ? bindBinary(syntax, inner, unknown)
      : bindForm(syntax, inner, unknown);
    return located(expr, span);
  } catch (error) {
    throw placed(error, span);
  }
}

export const WHERE_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'INVALID_WHERE_CONDITION',
  'WHERE',
  'Filter on an aggregate with HAVING.',
);

/** Where only true counts, an unknown `IN (query)` can stay NULL, and so become a semi join. */
export function bindFilter(syntax: Expression, environment: Environment): Steps<Expr> {
  return bind(syntax, environment, null);
}

export function* bindCondition(syntax: Expression, environment: Environment): Steps<Expr> {
  const condition = yield* bindFilter(syntax, environment);
  if (condition.type.kind === 'boolean') return condition;
  throw new CoppiceError({
    code: 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN',
    message: `A condition must be BOOLEAN, and this is ${typeName(condition.type).toUpperCase()}.`,
    span: syntax.span,
    hint: 'Compare it with something, or test it with IS NOT NULL.',
  });
}

function* bindForm(
  syntax: Exclude<Expression, BinarySyntax>,
  environment: Environment,
  unknown: boolean | null,
): Steps<Expr> {
  const child = (part: Expression): Steps<Expr> => bind(part, environment);
  switch (syntax.kind) {
    case 'null':
    case 'boolean':
    case 'string':
    case 'number':
    case 'typedLiteral':
    case 'interval':
    case 'parameter':
      return bindLiteral(syntax, environment.context);
    case 'name':
      return bindName(syntax, environment);
    case 'field':
      return resolveField(yield* child(syntax.input), syntax.name.text);
    case 'subscript':
      return resolveSubscript(yield* child(syntax.input), yield* child(syntax.index));
    case 'call':
      return yield* bindCall(syntax, environment, bind);
    case 'unary':
      return yield* bindUnary(syntax, environment, unknown);
    case 'and':
    case 'or': {
      const terms = yield* mapEachInSteps(syntax.terms, (term) => bindTerm(term, environment, unknown));
      return syntax.kind === 'and' ? allOf(terms) : anyOf(terms);
    }
    case 'is':
      return bindIs(syntax, yield* child(syntax.input));
    case 'between':
      return bindBetween(
        yield* child(syntax.input),
        yield* child(syntax.low),
        yield* child(syntax.high),
        environment.context,
      );
    case 'inList':
      return yield* resolveIn(yield* child(syntax.input), yield* mapEachInSteps(syntax.list, child));
    case 'like':
      return bindLike(
        syntax,
        yield* child(syntax.input),
        yield* mapEachInSteps(syntax.patterns, child),
        environment.context,
      );
    case 'case':
      return yield* bindCase(syntax, environment);
    case 'cast':
      return resolveCast(yield* child(syntax.input), syntax.type, syntax.mode);
    case 'row':
      return yield* bindStruct(syntax.items, environment, bind);
    case 'alias':
      return yield* child(syntax.input);
    case 'star':
      throw new CoppiceError({
        code: 'INVALID_USAGE_OF_STAR_OR_REGEX',
        message: 'A star cannot stand here.',
        hint: 'Use it as an item of SELECT or as an argument of a function.',
      });
    case 'lambda':
      throw new CoppiceError({
        code: 'INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION',
        message: 'A lambda can only be an argument of a function such as transform or filter.',
        hint: "To read a field, write s.name or m['key'].",
      });
    case 'inQuery': {
      const mark = yield* environment.subqueries.bind(syntax, environment);
      return unknown === null ? mark : resolveCall('coalesce', [mark, literal(unknown, BOOLEAN)], environment.context);
    }
    case 'exists':
    case 'scalarQuery':
      return yield* environment.subqueries.bind(syntax, environment);
  }
}

function* bindTerm(term: Expression, environment: Environment, unknown: boolean | null): Steps<Expr> {
  const expr = yield* bind(term, environment, unknown);
  return at(term.span, () => resolveBoolean(expr));
}

function bindName(name: NameSyntax, { scopes, context, grouping }: Environment): Expr {
  const match = findName(name, scopes);
  if (match) return matchedValue(match);
  const word = name.parts[0].text.toLowerCase();
  if (name.parts.length === 1 && BARE_FUNCTIONS.has(word)) return resolveCall(word, [], context);
  if (grouping && dotted(name.parts).toLowerCase() === HIVE_GROUPING_ID) {
    return grouping({ name: 'grouping_id', args: [], span: name.span });
  }
  throw unresolvedColumn(name, scopes);
}

const UNARY_FUNCTIONS = { '-': 'negative', '+': 'positive', '~': '~' } as const;

function* bindUnary({ operator, input }: UnarySyntax, environment: Environment, unknown: boolean | null): Steps<Expr> {
  if (operator === 'not') return not(resolveBoolean(yield* bind(input, environment, negated(unknown))));
  return resolveCall(UNARY_FUNCTIONS[operator], [yield* bind(input, environment)], environment.context);
}

const BINARY_FUNCTIONS: Readonly<Record<string, string>> = {
  '||': 'concat',
  '<<': 'shiftleft',
  '>>': 'shiftright',
  '>>>': 'shiftrightunsigned',
};

function* bindBinary(syntax: BinarySyntax, environment: Environment, unknown: boolean | null): Steps<Expr> {
  const left = yield* bind(syntax.left, environment, unknownOperand(syntax, unknown));
  const right = yield* bind(syntax.right, environment);
  const { operandTypes } = environment.context;
  if (isNamedByTypes(syntax.operator, left.type, right.type)) operandTypes.set(syntax, [left.type, right.type]);
  else operandTypes.delete(syntax);
  switch (syntax.operator) {
    case '<>':
      return not(resolveComparison('=', left, right));
    case '=':
    case '<=>':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return resolveComparison(syntax.operator, left, right);
    default:
      return resolveCall(BINARY_FUNCTIONS[syntax.operator] ?? syntax.operator, [left, right], environment.context);
  }
}

/** Spark reads `x = true` as `x`, and `x = false` as `NOT x`. */
function unknownOperand({ operator, right }: BinarySyntax, unknown: boolean | null): boolean | null {
  if (right.kind !== 'boolean' || (operator !== '=' && operator !== '<>')) return false;
  return right.value === (operator === '=') ? unknown : negated(unknown);
}

function negated(unknown: boolean | null): boolean | null {
  return unknown === null ? null : !unknown;
}

function* bindCase(syntax: CaseSyntax, environment: Environment): Steps<Expr> {
  const subject = syntax.subject && drawnOnce(yield* bind(syntax.subject, environment), environment.context);
  const branches = yield* mapEachInSteps(syntax.branches, (branch) => bindBranch(branch, subject?.value, environment));
  const otherwise = syntax.otherwise && (yield* bind(syntax.otherwise, environment));
  const choice = yield* resolveCaseInSteps(branches, otherwise, 'case');
  return subject ? subject.around(choice) : choice;
}

function* bindBranch({ when, result }: WhenSyntax, subject: Expr | undefined, environment: Environment): Steps<Branch> {
  const test = yield* bind(when, environment);
  return {
    when: subject ? at(when.span, () => resolveComparison('=', subject, test)) : test,
    result: yield* bind(result, environment),
  };
}
