import { decimalToScientific, decimalToString } from '../decimal/decimal.ts';
import type { EvalContext } from '../expressions/expr.ts';
import { formatDate, formatInterval, formatTimestamp } from '../time/index.ts';
import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { doubleToString, floatToString } from './float-text.ts';

/** A value in JSON, in CSV or for `%s`: as a cast spells it, except that a tiny decimal has an exponent. */
export function valueToJavaString(value: Value, type: DataType, context: EvalContext): string {
  return type.kind === 'decimal' && typeof value === 'bigint'
    ? decimalToScientific(value, type.scale)
    : valueToString(value, type, context);
}

/** `CAST(value AS STRING)`, with NULL as `null`. The casts rest on the table in `Value`. */
export function valueToString(value: Value, type: DataType, context: EvalContext): string {
  if (value === null) return 'null';
  const list = <Item>(spell: (item: Item, i: number) => string): string => (value as Item[]).map(spell).join(', ');
  switch (type.kind) {
    case 'float':
      return floatToString(value as number);
    case 'double':
      return doubleToString(value as number);
    case 'decimal':
      return decimalToString(value as bigint, type.scale);
    case 'binary':
      return Buffer.from(value as Uint8Array).toString();
    case 'date':
      return formatDate(value as number);
    case 'timestamp':
      return formatTimestamp(value as bigint, context.timeZone);
    case 'timestamp_ntz':
      return formatTimestamp(value as bigint, 'UTC');
    case 'yearMonthInterval':
    case 'dayTimeInterval':
      return formatInterval(value as number | bigint, type);
    case 'array':
      return `[${list((element: Value) => valueToString(element, type.element, context))}]`;
    case 'map':
      return `{${list(([k, v]: Value[]) => `${valueToString(k, type.key, context)} -> ${valueToString(v, type.value, context)}`)}}`;
    case 'struct':
      return `{${list((field: Value, i) => valueToString(field, type.fields[i].type, context))}}`;
    default:
      return String(value);
  }
}
