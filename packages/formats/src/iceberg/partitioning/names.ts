import { createHash } from 'node:crypto';
import { floorMod, formatTimestamp, MICROS_PER_HOUR, type Value, valueToString } from '@coppice/core';
import { sqlTypeOf } from '../metadata/schema.ts';
import type { PartitionField } from './partitioning.ts';

/** Well within what a file system allows a name. */
const LONGEST_SEGMENT = 120;

/** A partition as folder names. No reader looks at them, so they need only differ, and be of help to people. */
export function segmentsOf(fields: readonly PartitionField[], partition: readonly Value[]): string[] {
  return fields.map((field, level) => {
    const value = partition[level];
    const text = value === null ? 'null' : encodeURIComponent(shown(field, value)).replace(/^null$/, '%6Eull');
    const segment = `${encodeURIComponent(field.spec.name)}=${text}`;
    if (segment.length <= LONGEST_SEGMENT) return segment;
    return `${segment.slice(0, LONGEST_SEGMENT)}-${createHash('sha256').update(segment).digest('hex').slice(0, 32)}`;
  });
}

function shown({ spec, type }: PartitionField, value: Value): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  const number = Number(value);
  switch (spec.transform) {
    case 'year':
      return String(1970 + number);
    case 'month':
      return `${1970 + Math.floor(number / 12)}-${String(floorMod(number, 12) + 1).padStart(2, '0')}`;
    case 'hour':
      return formatTimestamp(BigInt(number) * BigInt(MICROS_PER_HOUR), 'UTC').replace(/ (\d+):.*/, '-$1');
    default:
      return type ? valueToString(value, sqlTypeOf(type, spec.name), { timeZone: 'UTC' }) : String(value);
  }
}
