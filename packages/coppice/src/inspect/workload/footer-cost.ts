import { TAIL_BYTES } from '@coppice/scanner';
import type { Partition } from '../census.ts';
import { sum } from '../sample.ts';
import { groupRows, targetBytes } from '../statements.ts';
import type { Survey } from '../survey.ts';

export interface CostedPartition extends Partition {
  /** What it takes to read the footers of all its files. */
  readonly footerBytes: number;
}

/** Today's partitions. What their footers were seen to take is shared out by their files and row groups. */
export function asTheyAre(survey: Survey): CostedPartition[] {
  const { census, footers } = survey;
  const expected = census.partitions.map(({ files, bytes }) => {
    const size = bytes / Math.max(1, files);
    return files * footerRead(size, Math.max(1, (footers.rowGroups * size) / census.bytes), survey);
  });
  const scale = footers.footerBytes / sum(expected, (bytes) => bytes);
  return census.partitions.map((partition, i) => ({ ...partition, footerBytes: expected[i] * scale }));
}

/** A partition of so many bytes of data, once rewritten. A file ends with the row group that takes it to the target. */
export function asWritten({ values, bytes }: Omit<Partition, 'files'>, survey: Survey): CostedPartition {
  const { visit, footers, rule } = survey;
  const groupBytes = (groupRows(survey) * sum(footers.columnBytes, (each) => each)) / footers.rows;
  const fileBytes = groupBytes * Math.ceil(targetBytes(rule, visit.environment.settings) / groupBytes);
  const readOf = (data: number): number => footerRead(data, Math.ceil(data / groupBytes), survey);
  const files = Math.ceil(bytes / fileBytes);
  const footerBytes = (files - 1) * readOf(fileBytes) + readOf(bytes - (files - 1) * fileBytes);
  return { values, bytes, files, footerBytes };
}

function footerRead(dataBytes: number, rowGroups: number, { footers }: Survey): number {
  // The schema takes about as much as one more row group.
  const footer = (rowGroups + 1) * footers.groupFooterBytes;
  return Math.max(footer, Math.min(TAIL_BYTES, dataBytes + footer));
}
