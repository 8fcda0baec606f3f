import {
  allOf,
  anyOf,
  BOOLEAN,
  CoppiceError,
  type Expr,
  literal,
  not,
  resolveBoolean,
  resolveCall,
  resolveCase,
  resolveCast,
  resolveComparison,
  resolveField,
  resolveIn,
  resolveSubscript,
  typeName,
} from '@coppice/core';
import type { BinarySyntax, CaseSyntax, Expression, NameSyntax, UnarySyntax } from '@coppice/sql';
import { at } from '../context.ts';
import { checkExpressionDepth } from '../limits.ts';
import { dotted, findName, unresolvedColumn } from '../scope.ts';
import { bindCall, bindStruct } from './calls.ts';
import { type Environment, refuseAggregates } from './environment.ts';
import { bindLiteral } from './literals.ts';
import { BARE_FUNCTIONS, HIVE_GROUPING_ID } from './names.ts';
import { bindBetween, bindIs, bindLike, drawnOnce } from './predicates.ts';
import { matchedValue } from './stars.ts';

/**
 * Resolves the names in an expression, and has core check its types.
 * `unknown` is what an `IN (query)` gives when a NULL leaves it open. Spark has false there, for NOT IN too.
 */
export function bind(syntax: Expression, outer: Environment, unknown: boolean | null = false): Expr {
  const { span } = syntax;
  checkExpressionDepth(outer.depth, span);
  const expr = at(span, () => bindForm(syntax, { ...outer, depth: outer.depth + 1 }, unknown));
  outer.context.bound.set(syntax, expr);
  return expr.kind === 'literal' ? expr : { ...expr, span };
}

export const WHERE_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'INVALID_WHERE_CONDITION',
  'WHERE',
  'Filter on an aggregate with HAVING.',
);

/** Where only true counts, an unknown `IN (query)` can stay NULL, and so become a semi join. */
export function bindFilter(syntax: Expression, environment: Environment): Expr {
  return bind(syntax, environment, null);
}

export function bindCondition(syntax: Expression, environment: Environment): Expr {
  const condition = bindFilter(syntax, environment);
  if (condition.type.kind === 'boolean') return condition;
  throw new CoppiceError({
    code: 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN',
    message: `A condition must be BOOLEAN, and this is ${typeName(condition.type).toUpperCase()}.`,
    span: syntax.span,
    hint: 'Compare it with something, or test it with IS NOT NULL.',
  });
}

function bindForm(syntax: Expression, environment: Environment, unknown: boolean | null): Expr {
  const child = (part: Expression): Expr => bind(part, environment);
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
      return resolveField(child(syntax.input), syntax.name.text);
    case 'subscript':
      return resolveSubscript(child(syntax.input), child(syntax.index));
    case 'call':
      return bindCall(syntax, environment, bind);
    case 'unary':
      return bindUnary(syntax, environment, unknown);
    case 'binary':
      return bindBinary(syntax, environment, unknown);
    case 'and':
    case 'or': {
      const terms = syntax.terms.map((term) => at(term.span, () => resolveBoolean(bind(term, environment, unknown))));
      return syntax.kind === 'and' ? allOf(terms) : anyOf(terms);
    }
    case 'is':
      return bindIs(syntax, child(syntax.input));
    case 'between':
      return bindBetween(child(syntax.input), child(syntax.low), child(syntax.high), environment.context);
    case 'inList':
      return resolveIn(child(syntax.input), syntax.list.map(child));
    case 'like':
      return bindLike(syntax, child(syntax.input), syntax.patterns.map(child), environment.context);
    case 'case':
      return bindCase(syntax, environment);
    case 'cast':
      return resolveCast(child(syntax.input), syntax.type, syntax.mode);
    case 'row':
      return bindStruct(syntax.items, environment, bind);
    case 'alias':
      return child(syntax.input);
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
      const mark = environment.subqueries.bind(syntax, environment);
      return unknown === null ? mark : resolveCall('coalesce', [mark, literal(unknown, BOOLEAN)], environment.context);
    }
    case 'exists':
    case 'scalarQuery':
      return environment.subqueries.bind(syntax, environment);
  }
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

function bindUnary({ operator, input }: UnarySyntax, environment: Environment, unknown: boolean | null): Expr {
  if (operator === 'not') return not(resolveBoolean(bind(input, environment, negated(unknown))));
  return resolveCall(UNARY_FUNCTIONS[operator], [bind(input, environment)], environment.context);
}

const BINARY_FUNCTIONS: Readonly<Record<string, string>> = {
  '||': 'concat',
  '<<': 'shiftleft',
  '>>': 'shiftright',
  '>>>': 'shiftrightunsigned',
};

function bindBinary(syntax: BinarySyntax, environment: Environment, unknown: boolean | null): Expr {
  const left = bind(syntax.left, environment, unknownOperand(syntax, unknown));
  const right = bind(syntax.right, environment);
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

function bindCase(syntax: CaseSyntax, environment: Environment): Expr {
  if (!syntax.subject) return bindBranches(syntax, undefined, environment);
  return drawnOnce(bind(syntax.subject, environment), environment.context, (subject) =>
    bindBranches(syntax, subject, environment),
  );
}

function bindBranches(syntax: CaseSyntax, subject: Expr | undefined, environment: Environment): Expr {
  const branches = syntax.branches.map(({ when, result }) => {
    const test = bind(when, environment);
    return {
      when: subject ? at(when.span, () => resolveComparison('=', subject, test)) : test,
      result: bind(result, environment),
    };
  });
  return resolveCase(branches, syntax.otherwise && bind(syntax.otherwise, environment), 'case');
}
