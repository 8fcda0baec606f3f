import { valueToString } from '../casts/to-string.ts';
import { sqlName, sqlTypeName } from '../coercion/mismatch.ts';
import type { EvalContext, Expr } from '../expressions/expr.ts';
import { definitionOf } from '../functions/registry.ts';
import { joinInSteps, type Steps } from '../memory/steps.ts';
import { type DataType, isFloating, STRING } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { caseText } from './plan-text.ts';
import { type Print, printInSteps, printWith, type Spelling, type Text, wholeText } from './printer.ts';

/** An expression as SQL that a user could paste. */
export function formatSql(root: Expr, context: EvalContext): string {
  return printWith(sqlSpelling(context), root);
}

export function formatSqlInSteps(root: Expr, context: EvalContext): Steps<string> {
  return printInSteps(sqlSpelling(context), root);
}

const LOOSE_KINDS: readonly Expr['kind'][] = ['compare', 'and', 'or', 'not', 'isNull', 'isNotNull', 'in'];

function sqlSpelling(context: EvalContext): Spelling {
  return (expr, print) => {
    const operand = (part: Expr): string => (LOOSE_KINDS.includes(part.kind) ? `(${print(part)})` : print(part));
    switch (expr.kind) {
      case 'literal':
        return literalText(expr.value, expr.type, context);
      case 'column':
        return sqlName(expr.name);
      case 'field':
        return `${operand(expr.input)}.${sqlName(expr.name)}`;
      case 'cast':
        return `${expr.mode === 'try' ? 'TRY_CAST' : 'CAST'}(${print(expr.input)} AS ${sqlTypeName(expr.type)})`;
      case 'call':
        return (
          definitionOf(expr).sqlText?.(expr.args.map(operand)) ?? `${expr.name}(${expr.args.map(print).join(', ')})`
        );
      case 'lambda':
        return `(${expr.params.map(print).join(', ')}) -> ${print(expr.body)}`;
      case 'compare':
        return `${operand(expr.left)} ${expr.op} ${operand(expr.right)}`;
      case 'and':
        return [expr.left, expr.right].map((side) => (side.kind === 'or' ? operand(side) : print(side))).join(' AND ');
      case 'or':
        return [expr.left, expr.right].map((side) => (side.kind === 'and' ? operand(side) : print(side))).join(' OR ');
      case 'not':
        return `NOT ${operand(expr.input)}`;
      case 'isNull':
        return `${operand(expr.input)} IS NULL`;
      case 'isNotNull':
        return `${operand(expr.input)} IS NOT NULL`;
      case 'in':
        return inListText(operand(expr.input), expr.list, print);
      case 'case':
        return caseText(expr, print);
      case 'coalesce':
        return `coalesce(${expr.args.map(print).join(', ')})`;
    }
  };
}

export function sqlLiteral(value: Value, type: DataType, context: EvalContext): string {
  return wholeText(literalText(value, type, context));
}

function literalText(value: Value, type: DataType, context: EvalContext): Text {
  if (value === null) return 'NULL';
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex').toUpperCase()}'`;
  if (Array.isArray(value)) return nestedLiteral(value, type, context);
  const text = valueToString(value, type, context);
  if (type.kind === 'string') return `'${text.replace(/['\\]/g, '\\$&')}'`;
  if (type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'timestamp_ntz')
    return `${sqlTypeName(type)} '${text}'`;
  if (!isFloating(type)) return text;
  return Number.isFinite(value) ? text + (type.kind === 'float' ? 'F' : '') : `${type.kind}('${text}')`;
}

function* nestedLiteral(items: readonly Value[], type: DataType, context: EvalContext): Steps<string> {
  const spell = (value: Value, of: DataType): string => sqlLiteral(value, of, context);
  if (type.kind === 'array') return `array(${yield* joinInSteps(items, ', ', (item) => spell(item, type.element))})`;
  if (type.kind === 'map') {
    const entry = (pair: Value): string =>
      [pair]
        .flat()
        .map((item, i) => spell(item, i === 0 ? type.key : type.value))
        .join(', ');
    return `map(${yield* joinInSteps(items, ', ', entry)})`;
  }
  const fields = type.kind === 'struct' ? type.fields : [];
  return `named_struct(${fields.map((field, i) => `${spell(field.name, STRING)}, ${spell(items[i], field.type)}`).join(', ')})`;
}

function* inListText(input: string, list: readonly Expr[], print: Print): Steps<string> {
  return `${input} IN (${yield* joinInSteps(list, ', ', print)})`;
}
