import {
  type DataType,
  decimalToString,
  internalError,
  isInterval,
  literalKey,
  STRING,
  typeName,
  type Value,
} from '@coppice/core';
import type { Literal } from '../protocol/messages.ts';
import { castText } from './spelling.ts';

/** The values of a statement. They travel beside its text, typed, so none is ever read as SQL. */
export class Parameters {
  readonly values: Record<string, { literal: Literal }> = {};
  /** One value has one marker, so that Spark sees equal expressions as equal. */
  readonly #markers = new Map<string, string>();

  textOf(value: Value, type: DataType): string {
    if (value === null) return type.kind === 'void' ? 'NULL' : castText('NULL', type);
    if (typeof value === 'boolean') return String(value);
    if (Array.isArray(value)) {
      // Options must be a bare call of map.
      const isTyped = value.length > 0 || ['array<void>', 'map<void,void>'].includes(typeName(type));
      return isTyped ? this.#nested(value, type) : castText(this.#nested(value, type), type);
    }
    const key = `${typeName(type)} ${literalKey(value)}`;
    let marker = this.#markers.get(key);
    if (marker === undefined) {
      const name = `p${this.#markers.size}`;
      this.values[name] = { literal: literalOf(value, type) };
      marker = typed(`:${name}`, type);
      this.#markers.set(key, marker);
    }
    return marker;
  }

  #nested(items: readonly Value[], type: DataType): string {
    if (type.kind === 'array') return `array(${items.map((item) => this.textOf(item, type.element))})`;
    if (type.kind === 'map')
      return `map(${items.flat().map((item, i) => this.textOf(item, i % 2 === 0 ? type.key : type.value))})`;
    const fields = type.kind === 'struct' ? type.fields : [];
    return `named_struct(${fields.flatMap(({ name, type }, i) => [this.textOf(name, STRING), this.textOf(items[i], type)])})`;
  }
}

/** A date or an instant travels as a number, since Spark would take its literal through the Julian calendar. */
function typed(marker: string, type: DataType): string {
  if (type.kind === 'date') return `date_from_unix_date(${marker})`;
  if (type.kind === 'timestamp') return `timestamp_micros(${marker})`;
  return isInterval(type) || type.kind === 'decimal' ? castText(marker, type) : marker;
}

function literalOf(value: Value, type: DataType): Literal {
  if (value instanceof Uint8Array) return { binary: value };
  switch (type.kind) {
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'float':
    case 'double':
      return { [type.kind]: Number(value) };
    case 'date':
      return { int: Number(value) };
    case 'string':
      // Half of a surrogate pair has no UTF-8, and the server would refuse the whole request.
      return { string: Buffer.from(String(value)).toString() };
    case 'bigint':
    case 'timestamp':
      return { bigint: String(value) };
    case 'timestamp_ntz':
      return { timestampNtz: String(value) };
    case 'yearMonthInterval':
      return { months: Number(value) };
    case 'dayTimeInterval':
      return { duration: String(value) };
    case 'decimal': {
      const { precision, scale } = type;
      return { decimal: { text: decimalToString(BigInt(String(value)), scale), precision, scale } };
    }
    default:
      throw internalError(`A constant of ${typeName(type)} is not a single value.`);
  }
}
