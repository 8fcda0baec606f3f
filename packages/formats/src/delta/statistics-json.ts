import { type DataType, formatDate, type Value, valueToString } from '@coppice/core';

const UTC = { timeZone: 'UTC' };
/** Other readers fail on a year that does not have four digits. */
const FOUR_DIGIT_YEAR = /^(?!0000)\d{4}-/;

/** A bound, a count or a struct of them as JSON, with every digit kept. Gives nothing for what JSON cannot hold. */
export function statisticsJson(value: Value, type: DataType): string | undefined {
  if (value === null) return undefined;
  switch (type.kind) {
    case 'struct':
      return Array.isArray(value)
        ? objectJson(type.fields.map((field, i) => [field.name, statisticsJson(value[i], field.type)]))
        : undefined;
    case 'string':
      return JSON.stringify(value);
    case 'float':
    case 'double':
      return Number.isFinite(value) ? String(value) : undefined;
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
    case 'decimal':
      return valueToString(value, type, UTC);
    case 'date':
      return quotedTime(formatDate(Number(value)));
    case 'timestamp':
    case 'timestamp_ntz': {
      const [day, time, fraction = ''] = valueToString(value, type, UTC).split(/[ .]/);
      return quotedTime(`${day}T${time}.${fraction.padEnd(3, '0').slice(0, 3)}${type.kind === 'timestamp' ? 'Z' : ''}`);
    }
    default:
      return undefined;
  }
}

/** Members are given as JSON, and left out if they have none. */
export function objectJson(members: readonly (readonly [string, string | undefined])[]): string {
  const given = members.flatMap(([name, json]) => (json === undefined ? [] : `${JSON.stringify(name)}:${json}`));
  return `{${given.join(',')}}`;
}

function quotedTime(text: string): string | undefined {
  return FOUR_DIGIT_YEAR.test(text) ? `"${text}"` : undefined;
}
