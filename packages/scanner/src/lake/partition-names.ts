import { type Field, type Settings, type Value, valueToString } from '@coppice/core';
import { formatSegment, NULL_PARTITION } from './segments.ts';
import type { DataFile, LakeTable } from './types.ts';

/** Such as `year=2024/month=1`, whatever its directories are called. It is empty for an unpartitioned table. */
export function partitionNameOf(
  { partitionValues, partitionName }: DataFile,
  { partitionFields }: LakeTable,
  settings: Settings,
): string {
  return partitionName?.() ?? segmentsFor(partitionFields, partitionValues, settings).join('/');
}

export function segmentsFor(fields: readonly Field[], values: readonly Value[], settings: Settings): string[] {
  return fields.map(({ name, type }, level) => {
    const text = values[level] === null ? null : valueToString(values[level], type, settings);
    // A format can hold the very text that stands for NULL. With its first character escaped, it keeps a name of its own.
    return text === NULL_PARTITION ? formatSegment(name, text).replace('=_', '=%5F') : formatSegment(name, text);
  });
}
