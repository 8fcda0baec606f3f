import type { Field } from '@coppice/core';
import type { StagedFile } from './files/staged-files.ts';

const MOST_NAMED_PARTITIONS = 200;
const MANY_FILES = 100;
const TINY_FILE_BYTES = 1 << 20;

export function unreplacedWarnings(partitions: readonly string[]): string[] {
  if (partitions.length === 0) return [];
  const rest = partitions.length - MOST_NAMED_PARTITIONS;
  const named = partitions.slice(0, MOST_NAMED_PARTITIONS).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
  const count = partitions.length === 1 ? 'a partition' : `${partitions.length} partitions`;
  return [
    `The overwrite removed ${count} that it did not replace: ${named}. ` +
      'To replace only the partitions in the new data, SET spark.sql.sources.partitionOverwriteMode=dynamic.',
  ];
}

export function tinyFileWarnings(files: readonly StagedFile[]): string[] {
  const tiny = files.filter(({ bytes }) => bytes < TINY_FILE_BYTES).length;
  if (tiny < MANY_FILES || 2 * tiny < files.length) return [];
  return [
    `The write made ${tiny} tiny files, of under 1 MiB each, and queries pay for every file that they open. ` +
      'Partition by fewer or coarser columns, or use fewer buckets.',
  ];
}

export function untypedWarnings(columns: readonly Field[]): string[] {
  return columns
    .filter(({ type }) => type.kind === 'void')
    .map(
      ({ name }) =>
        `The column "${name}" has only NULLs and no type, so no later append can give it a value. CAST it to a type.`,
    );
}
