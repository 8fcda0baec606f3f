import { inTurns, mapInSteps } from '@coppice/core';
import type { FormatFile } from '@coppice/scanner';

const FILES_PER_GROUP = 16_384;

/** Hands a format's records over as files, a group at a time, so that a LIMIT need not look at them all. */
export async function* fileGroups<T>(
  records: readonly T[],
  fileOf: (record: T) => FormatFile,
  signal: AbortSignal | undefined,
): AsyncGenerator<readonly FormatFile[]> {
  for (let start = 0; start < records.length; start += FILES_PER_GROUP)
    yield await inTurns(mapInSteps(records.slice(start, start + FILES_PER_GROUP), fileOf), signal);
}
