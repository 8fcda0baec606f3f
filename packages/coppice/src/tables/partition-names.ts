import { type Field, type Settings, type Value, valueToString } from '@coppice/core';
import { formatSegment, type LakeTable, NULL_PARTITION } from '@coppice/scanner';

/** Such as `year=2024/month=1`, whatever its directories are called. It is empty for an unpartitioned table. */
export function partitionNameOf(values: readonly Value[], { partitionFields }: LakeTable, settings: Settings): string {
  const spell = ({ name, type }: Field, level: number): string => {
    const text = values[level] === null ? null : valueToString(values[level], type, settings);
    // A format can hold the very text that stands for NULL. With its first character escaped, it keeps a name of its own.
    return text === NULL_PARTITION ? formatSegment(name, text).replace('=_', '=%5F') : formatSegment(name, text);
  };
  return partitionFields.map(spell).join('/');
}
