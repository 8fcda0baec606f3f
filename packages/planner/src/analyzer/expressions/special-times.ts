import {
  type BindContext,
  type DataType,
  type Expr,
  isDatetime,
  joinMicros,
  type Literal,
  literal,
  parseTimestamp,
  splitMicros,
  toLocalMicros,
  toUtcMicros,
  transformUp,
} from '@coppice/core';

const RELATIVE_DAYS: readonly string[] = ['yesterday', 'today', 'tomorrow'];
const SPECIAL = /^(epoch|now|yesterday|today|tomorrow)(?:[ \t]+(\S+))?$/i;

/** `'now'`, `'today'` and their kin as a date or a timestamp. As in Spark, a zone after the word changes nothing. */
export function specialTime(text: string, type: DataType, { now, timeZone }: BindContext): Literal | undefined {
  const [, written, zone] = SPECIAL.exec(text.trim()) ?? [];
  if (written === undefined) return undefined;
  const word = written.toLowerCase();
  if (zone && (word === 'now' || parseTimestamp(`1970-01-01 00:00:00 ${zone}`, timeZone) === undefined))
    return undefined;
  if (word === 'epoch') return literal(type.kind === 'date' ? 0 : 0n, type);
  if (word === 'now' && type.kind === 'timestamp') return literal(now, type);
  const clock = toLocalMicros(now, timeZone);
  const local = word === 'now' ? clock : joinMicros(splitMicros(clock).days + RELATIVE_DAYS.indexOf(word) - 1, 0);
  if (type.kind === 'date') return literal(splitMicros(local).days, type);
  return literal(type.kind === 'timestamp' ? toUtcMicros(local, timeZone) : local, type);
}

/** Spark reads these words in a cast of a string literal too, though not in data. */
export function specialTimeReader(context: BindContext): (node: Expr) => Expr {
  return (node) => {
    if (node.kind !== 'cast' || node.input.kind !== 'literal' || !isDatetime(node.type)) return node;
    const { value } = node.input;
    return (typeof value === 'string' && specialTime(value, node.type, context)) || node;
  };
}

export function withSpecialTimes(expr: Expr, context: BindContext): Expr {
  return transformUp(expr, specialTimeReader(context));
}
