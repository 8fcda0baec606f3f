import {
  type ComparisonOperator,
  type EvalContext,
  type Expr,
  formatExpr,
  type Literal,
  literal,
  mapEachInSteps,
  type Steps,
  TRUE,
} from '@coppice/core';
import { type ColumnPath, columnPath, isLiteral, literalComparison } from '../logical/predicates.ts';

/** A predicate in the reader's vocabulary, under Spark's names: one column tested against constants, and logic over those. */
export type SourceFilter =
  | { readonly kind: 'logic'; readonly name: 'And' | 'Or' | 'Not'; readonly operands: readonly SourceFilter[] }
  | { readonly kind: 'test'; readonly name: string; readonly path: ColumnPath; readonly constants: readonly Literal[] };

const COMPARISONS: Readonly<Record<ComparisonOperator, string>> = {
  '=': 'EqualTo',
  '<=>': 'EqualNullSafe',
  '<': 'LessThan',
  '<=': 'LessThanOrEqual',
  '>': 'GreaterThan',
  '>=': 'GreaterThanOrEqual',
};

const TEXT_TESTS: ReadonlyMap<string, string> = new Map([
  ['startswith', 'StringStartsWith'],
  ['endswith', 'StringEndsWith'],
  ['contains', 'StringContains'],
]);

/** The same predicate exactly, if the vocabulary can say it. `residual-reason.ts` explains why not. */
export function toSourceFilter(expr: Expr): SourceFilter | undefined {
  switch (expr.kind) {
    case 'and':
      return logic('And', [expr.left, expr.right]);
    case 'or':
      return logic('Or', [expr.left, expr.right]);
    case 'not':
      return logic('Not', [expr.input]);
    case 'compare': {
      const comparison = literalComparison(expr);
      return comparison && test(COMPARISONS[comparison.op], comparison.subject, [comparison.constant]);
    }
    case 'in':
      return test('In', expr.input, expr.list);
    case 'isNull':
      return test('IsNull', expr.input, []);
    case 'isNotNull':
      return test('IsNotNull', expr.input, []);
    case 'call': {
      const name = TEXT_TESTS.get(expr.name);
      return name && expr.args[0].type.kind === 'string' ? test(name, expr.args[0], expr.args.slice(1)) : undefined;
    }
    default:
      return test('EqualTo', expr, [TRUE]);
  }
}

export function isPushable(expr: Expr): boolean {
  return toSourceFilter(expr) !== undefined;
}

function logic(name: 'And' | 'Or' | 'Not', exprs: readonly Expr[]): SourceFilter | undefined {
  const operands: SourceFilter[] = [];
  for (const expr of exprs) {
    const operand = toSourceFilter(expr);
    if (operand === undefined) return undefined;
    operands.push(operand);
  }
  return { kind: 'logic', name, operands };
}

function test(name: string, subject: Expr, constants: readonly Expr[]): SourceFilter | undefined {
  const path = columnPath(subject);
  return path && constants.every(isLiteral) ? { kind: 'test', name, path, constants } : undefined;
}

export function* formatSourceFilter(filter: SourceFilter, context: EvalContext): Steps<string> {
  if (filter.kind === 'logic') {
    // `join` would copy the text again at each level of a long junction.
    const [left, right] = yield* mapEachInSteps(filter.operands, (operand) => formatSourceFilter(operand, context));
    return right === undefined ? `${filter.name}(${left})` : `${filter.name}(${left},${right})`;
  }
  const column = [filter.path.column.name, ...filter.path.fields].map(quotedIfNeeded).join('.');
  const values = filter.constants.map((constant) => javaText(constant, context));
  return filter.name === 'In'
    ? `In(${column}, [${values.sort().join()}])`
    : `${filter.name}(${[column, ...values].join()})`;
}

function quotedIfNeeded(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``;
}

/** Spark hands the reader Java objects, some of which print differently from its own literals. */
function javaText(constant: Literal, context: EvalContext): string {
  const { type, value } = constant;
  if (type.kind === 'array' && Array.isArray(value)) {
    return `ArraySeq(${value.map((element) => javaText(literal(element, type.element), context)).join(', ')})`;
  }
  const text = formatExpr(constant, context);
  if (value === null) return text;
  if (type.kind === 'timestamp') return text.includes('.') ? text : `${text}.0`;
  if (type.kind !== 'timestamp_ntz') return text;
  const [seconds, fraction] = text.replace(' ', 'T').split('.');
  return fraction ? `${seconds}.${fraction.padEnd(fraction.length > 3 ? 6 : 3, '0')}` : seconds.replace(/:00$/, '');
}
