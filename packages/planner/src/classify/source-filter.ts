import {
  type ComparisonOperator,
  childrenOf,
  type EvalContext,
  type Expr,
  formatExpr,
  internalError,
  joinInSteps,
  type Literal,
  literal,
  mapEachInSteps,
  mapInSteps,
  type Remembered,
  remembering,
  type Steps,
  someChild,
  sortTextsInSteps,
  TRUE,
} from '@coppice/core';
import { type ColumnPath, columnPath, isLiteral, literalComparison } from '../logical/predicates.ts';

// The reader's vocabulary, under Spark's names: one column tested against constants, and logic over such tests.

interface SourceTest {
  readonly name: string;
  readonly path: ColumnPath;
  readonly constants: readonly Literal[];
}

const LOGIC: Readonly<Partial<Record<Expr['kind'], string>>> = { and: 'And', or: 'Or', not: 'Not' };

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

/** Whether the vocabulary can say the same exactly. `residual-reason.ts` explains why not. */
export const isPushable: Remembered<boolean> = remembering<boolean>((expr, isPushed) =>
  LOGIC[expr.kind] ? !someChild(expr, (operand) => !isPushed(operand)) : sourceTestOf(expr) !== undefined,
);

function sourceTestOf(expr: Expr): SourceTest | undefined {
  switch (expr.kind) {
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

function test(name: string, subject: Expr, constants: readonly Expr[]): SourceTest | undefined {
  const path = columnPath(subject);
  return path && constants.every(isLiteral) ? { name, path, constants } : undefined;
}

export function* formatSourceFilter(pushable: Expr, context: EvalContext): Steps<string> {
  const logic = LOGIC[pushable.kind];
  if (logic) {
    // `join` would copy the text again at each level of a long junction.
    const [left, right] = yield* mapEachInSteps(childrenOf(pushable), (operand) =>
      formatSourceFilter(operand, context),
    );
    return right === undefined ? `${logic}(${left})` : `${logic}(${left},${right})`;
  }
  const filter = sourceTestOf(pushable);
  if (!filter) throw internalError('A filter that cannot be pushed was.');
  const column = [filter.path.column.name, ...filter.path.fields].map(quotedIfNeeded).join('.');
  const values = yield* mapInSteps(filter.constants, (constant) => javaText(constant, context));
  return filter.name === 'In'
    ? `In(${column}, [${yield* joinInSteps(yield* sortTextsInSteps(values), ',')}])`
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
