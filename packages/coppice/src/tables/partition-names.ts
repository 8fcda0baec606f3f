import { type Field, type Settings, valueToString } from '@coppice/core';
import { type DataFile, formatSegment, type LakeTable, NULL_PARTITION } from '@coppice/scanner';

/** Such as `year=2024/month=1`, whatever its directories are called. It is empty for an unpartitioned table. */
export function partitionNameOf(
  { partitionValues: values, partitionName }: DataFile,
  { partitionFields }: LakeTable,
  settings: Settings,
): string {
  const spell = ({ name, type }: Field, level: number): string => {
    const text = values[level] === null ? null : valueToString(values[level], type, settings);
    // A format can hold the very text that stands for NULL. With its first character escaped, it keeps a name of its own.
    return text === NULL_PARTITION ? formatSegment(name, text).replace('=_', '=%5F') : formatSegment(name, text);
  };
  return partitionName?.() ?? partitionFields.map(spell).join('/');
}
