import { doubleToString } from '../../casts/float-text.ts';
import { valueToJavaString } from '../../casts/to-string.ts';
import { isInterval } from '../../coercion/common-type.ts';
import type { DataType } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { fieldWriter } from '../formats/fields.ts';
import type { FormatOptions } from '../formats/options.ts';
import type { Entries } from '../operators/subscripts.ts';
import { isJsonInteger, isJsonNumber, isJsonObject, type Json } from './parse.ts';

/** Java writes the hexadecimal digits of an escape in capitals. */
function quoted(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u(....)|.)/g, (whole, digits?: string) =>
    digits ? `\\u${digits.toUpperCase()}` : whole,
  );
}

function floatingText(text: string): string {
  return /\d/.test(text) ? text : `"${text}"`;
}

/** Without white space. A number with a fraction or an exponent is written as the double that it stands for. */
export function jsonText(json: Json): string {
  if (typeof json === 'string') return quoted(json);
  if (Array.isArray(json)) return `[${json.map(jsonText)}]`;
  if (isJsonObject(json)) return `{${json.members.map(([name, value]) => `${quoted(name)}:${jsonText(value)}`)}}`;
  if (!isJsonNumber(json)) return String(json);
  return isJsonInteger(json) ? json.number.replace(/^-0$/, '0') : floatingText(doubleToString(Number(json.number)));
}

/** Writes values of one type as JSON text. The casts rest on the table in `Value`. */
export function jsonWriter(type: DataType, options: FormatOptions): (value: Value) => string {
  const write = presentWriter(type, options);
  return (value) => (value === null ? 'null' : write(value as never));
}

function presentWriter(type: DataType, options: FormatOptions): (value: never) => string {
  const text = (value: Value): string => valueToJavaString(value, type, options);
  switch (type.kind) {
    case 'array': {
      const element = jsonWriter(type.element, options);
      return (elements: readonly Value[]) => `[${elements.map(element)}]`;
    }
    case 'map': {
      const write = jsonWriter(type.value, options);
      return (entries: Entries) =>
        `{${entries.map(([key, value]) => `${quoted(valueToJavaString(key, type.key, options))}:${write(value)}`)}}`;
    }
    case 'struct': {
      const omitsNulls = options.given.get('ignoreNullFields')?.toLowerCase() !== 'false';
      const fields = type.fields.map((field) => ({
        label: quoted(field.name),
        write: jsonWriter(field.type, options),
      }));
      return (values: readonly Value[]) =>
        `{${fields.flatMap(({ label, write }, i) => (values[i] === null && omitsNulls ? [] : `${label}:${write(values[i])}`))}}`;
    }
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz': {
      const write = fieldWriter(type, options);
      return (time: Value) => quoted(write(time));
    }
    case 'binary':
      return (bytes: Uint8Array) => `"${Buffer.from(bytes).toString('base64')}"`;
    case 'float':
    case 'double':
      return (value: number) => floatingText(text(value));
    default:
      return type.kind === 'string' || isInterval(type) ? (value: Value) => quoted(text(value)) : text;
  }
}
