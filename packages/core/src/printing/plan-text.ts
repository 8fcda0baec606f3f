import { valueToString } from '../casts/to-string.ts';
import { absolute, decimalToString } from '../decimal/decimal.ts';
import type { Case, EvalContext, Expr, InList } from '../expressions/expr.ts';
import { definitionOf } from '../functions/registry.ts';
import { forEachRunInSteps, joinInSteps, mapInSteps, type Steps, sortInSteps } from '../memory/steps.ts';
import { type DataType, typeName } from '../types/data-type.ts';
import { compareCodeUnits, type Value } from '../types/value.ts';
import { type Print, printInSteps, printWith, type Spelling, type Text, wholeText } from './printer.ts';

/** Spark turns an IN with more literals than this into a set, and prints it differently. */
export const IN_SET_THRESHOLD = 10;

interface Style {
  readonly ids?: boolean;
}

/** An expression as Spark prints it in a plan. With `ids`, a column is `year#3`. */
export function formatExpr(root: Expr, context: EvalContext, style: Style = {}): string {
  return printWith(planSpelling(context, style), root);
}

export function formatExprInSteps(root: Expr, context: EvalContext, style: Style): Steps<string> {
  return printInSteps(planSpelling(context, style), root);
}

function planSpelling(context: EvalContext, { ids }: Style): Spelling {
  const lambdaParams = new Set<number>();
  return (expr, print) => {
    switch (expr.kind) {
      case 'literal':
        return literalText(expr.value, expr.type, context);
      case 'column': {
        const name = lambdaParams.has(expr.id) ? `lambda ${expr.name}` : expr.name;
        return ids ? `${name}#${expr.id}${expr.type.kind === 'bigint' ? 'L' : ''}` : name;
      }
      case 'field':
        return `${print(expr.input)}.${expr.name}`;
      case 'cast':
        return `${expr.mode === 'try' ? 'try_cast' : 'cast'}(${print(expr.input)} as ${typeName(expr.type)})`;
      case 'call': {
        const args = expr.args.map(print);
        return definitionOf(expr).planText?.(args, expr, context) ?? `${expr.alias ?? expr.name}(${args.join(', ')})`;
      }
      case 'lambda':
        for (const { id } of expr.params) lambdaParams.add(id);
        return `lambdafunction(${[expr.body, ...expr.params].map(print).join(', ')}, false)`;
      case 'compare':
        return `(${print(expr.left)} ${expr.op} ${print(expr.right)})`;
      case 'and':
      case 'or':
        return `(${print(expr.left)} ${expr.kind.toUpperCase()} ${print(expr.right)})`;
      case 'not':
        return `NOT ${print(expr.input)}`;
      case 'isNull':
      case 'isNotNull':
        return `${expr.kind.toLowerCase()}(${print(expr.input)})`;
      case 'in':
        return inText(expr, print);
      case 'case':
        return expr.spelling === 'if' ? ifText(expr, print) : caseText(expr, print);
      case 'coalesce':
        return `coalesce(${expr.args.map(print).join(', ')})`;
    }
  };
}

function* inText({ input, list }: InList, print: Print): Steps<string> {
  const isSet = list.length > IN_SET_THRESHOLD && list.every((item) => item.kind === 'literal');
  const items = yield* mapInSteps(list, print);
  if (!isSet) return `${print(input)} IN (${yield* joinInSteps(items, ',')})`;
  return `${print(input)} INSET ${yield* joinInSteps(yield* sortTextsInSteps(items), ', ')}`;
}

/** By UTF-16 code units, as Java sorts. */
export function sortTextsInSteps(texts: readonly string[]): Steps<string[]> {
  return sortInSteps(texts, compareCodeUnits);
}

function ifText({ branches: [{ when, result }], otherwise }: Case, print: Print): string {
  return `if (${print(when)}) ${print(result)} else ${otherwise ? print(otherwise) : 'null'}`;
}

export function* caseText({ branches, otherwise }: Case, print: Print): Steps<string> {
  let arms = '';
  yield* forEachRunInSteps(branches, (run) => {
    arms += run.map(({ when, result }) => `WHEN ${print(when)} THEN ${print(result)} `).join('');
  });
  return `CASE ${arms}${otherwise ? `ELSE ${print(otherwise)} ` : ''}END`;
}

/** A value as Spark prints a literal in a plan. */
export function formatLiteral(value: Value, type: DataType, context: EvalContext): string {
  return wholeText(literalText(value, type, context));
}

function literalText(value: Value, type: DataType, context: EvalContext): Text {
  if (value instanceof Uint8Array) return `0x${Buffer.from(value).toString('hex').toUpperCase()}`;
  if (type.kind === 'decimal' && typeof value === 'bigint') return javaDecimalText(value, type.scale);
  if (type.kind === 'array' && Array.isArray(value)) return arrayText(value, type.element, context);
  if (type.kind === 'struct' && Array.isArray(value))
    return `[${value.map((item, i) => formatLiteral(item, type.fields[i].type, context))}]`;
  return valueToString(value, type, context);
}

function* arrayText(items: readonly Value[], type: DataType, context: EvalContext): Steps<string> {
  return `[${yield* joinInSteps(items, ',', (item) => formatLiteral(item, type, context))}]`;
}

/** Java's BigDecimal turns to an exponent below a millionth. */
function javaDecimalText(unscaled: bigint, scale: number): string {
  const digits = String(absolute(unscaled)).length;
  const exponent = digits - 1 - scale;
  return exponent >= -6 ? decimalToString(unscaled, scale) : `${decimalToString(unscaled, digits - 1)}E${exponent}`;
}
