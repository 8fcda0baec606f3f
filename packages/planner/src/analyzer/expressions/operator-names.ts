import { type DataType, isDatetime, isInterval, isNumeric } from '@coppice/core';
import type { BinaryOperator } from '@coppice/sql';

export interface Operand {
  readonly text: string;
  readonly type: DataType;
}

/** Where this is false, `operatorText` gives the same for operands of unknown type. */
export function isNamedByTypes(operator: BinaryOperator, left: DataType, right: DataType): boolean {
  return (operator === '+' || operator === '-' || operator === '*') && !(isNumeric(left) && isNumeric(right));
}

/** Spark's name for `left operator right`. With dates and intervals it is that of the function that does the work. */
export function operatorText(operator: BinaryOperator, left: Operand, right: Operand): string {
  if (operator === '||') return `concat(${left.text}, ${right.text})`;
  if (operator === '<>') return `(NOT (${left.text} = ${right.text}))`;
  if (operator === '*' && isInterval(right.type)) return `(${right.text} * ${left.text})`;
  const shift =
    operator === '+'
      ? (shiftText(left, operator, right) ?? shiftText(right, operator, left))
      : operator === '-' && shiftText(left, operator, right);
  return shift || `(${left.text} ${operator} ${right.text})`;
}

function shiftText(start: Operand, operator: '+' | '-', { text, type }: Operand): string | undefined {
  const isDate = start.type.kind === 'date';
  if (isDate && isNumeric(type)) return `date_${operator === '+' ? 'add' : 'sub'}(${start.text}, ${text})`;
  if (isDate && type.kind === 'dayTimeInterval' && type.to === 'day') {
    const days = `extractansiintervaldays(${text})`;
    return `date_add(${start.text}, ${operator === '+' ? days : `(- ${days})`})`;
  }
  // No other struct can be added to a time.
  const isCalendarInterval = type.kind === 'struct';
  const isShift = isDatetime(start.type)
    ? isInterval(type) || isCalendarInterval || (type.kind === 'void' && operator === '+')
    : start.type.kind === 'string' && (isInterval(type) || isCalendarInterval);
  return isShift ? `${start.text} ${operator} ${text}` : undefined;
}
