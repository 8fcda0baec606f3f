import { type Field, type Settings, type Value, valueToString } from '@coppice/core';
import { formatSegment, type LakeTable } from '@coppice/scanner';

/** Such as `year=2024/month=1`, whatever its directories are called. It is empty for an unpartitioned table. */
export function partitionNameOf(values: readonly Value[], { partitionFields }: LakeTable, settings: Settings): string {
  const spell = ({ name, type }: Field, level: number): string =>
    formatSegment(name, values[level] === null ? null : valueToString(values[level], type, settings));
  return partitionFields.map(spell).join('/');
}
