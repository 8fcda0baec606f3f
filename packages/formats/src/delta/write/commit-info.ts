import type { FormatChange } from '@coppice/writer';
import type { FormatWrite } from '../../table-format.ts';
import { isEnabled } from '../log/actions.ts';
import type { Log } from '../log/listing.ts';
import type { TableState } from '../log/replay.ts';

const SAVE_MODES = { error: 'ErrorIfExists', append: 'Append', overwrite: 'Overwrite', ignore: 'Ignore' };

/** What DESCRIBE HISTORY will show of a commit that follows `current`, in Spark's words. */
export async function commitInfo(
  write: FormatWrite,
  { files, overwrite }: FormatChange,
  filesRemoved: number,
  log: Log,
  current: TableState | undefined,
): Promise<Record<string, unknown>> {
  const timestamp = Date.now();
  const isRewrite = overwrite?.kind === 'files';
  const creation = `CREATE ${current ? 'OR REPLACE ' : ''}TABLE${files.length > 0 ? ' AS SELECT' : ''}`;
  const total = (key: 'rows' | 'bytes'): string => String(files.reduce((sum, file) => sum + file[key], 0));
  return {
    inCommitTimestamp: current && (await timeAfter(current, timestamp, log)),
    timestamp,
    operation: isRewrite ? 'OPTIMIZE' : write.properties ? creation : 'WRITE',
    operationParameters: isRewrite
      ? { zOrderBy: JSON.stringify(write.zorderBy ?? []) }
      : { mode: SAVE_MODES[write.mode], partitionBy: JSON.stringify(write.partitionBy) },
    readVersion: current?.version,
    isolationLevel: isRewrite ? 'SnapshotIsolation' : 'WriteSerializable',
    operationMetrics: {
      numFiles: String(files.length),
      numOutputRows: total('rows'),
      numOutputBytes: total('bytes'),
      numRemovedFiles: String(filesRemoved),
    },
    engineInfo: 'coppice',
    txnId: crypto.randomUUID(),
  };
}

/** Where commits carry their own times, each must be later than the last. */
async function timeAfter({ version, metadata }: TableState, now: number, log: Log): Promise<number | undefined> {
  if (!isEnabled(metadata, 'delta.enableInCommitTimestamps')) return undefined;
  const [{ commitInfo: last }] = await log.readCommit(version);
  return Math.max(now, Number(last?.inCommitTimestamp ?? 0) + 1);
}
