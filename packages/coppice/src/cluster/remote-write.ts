import {
  BIGINT,
  type BindContext,
  cast,
  castValue,
  type DataType,
  type Expr,
  INT,
  internalError,
  literal,
  resolveCall,
  STRING,
  type Value,
} from '@coppice/core';
import type { ForeignFile, WriteLayout, WriteRequest } from '@coppice/executor';
import { outputOf, type Plan } from '@coppice/planner';
import { isHiddenName, NULL_PARTITION, parseSegment, readFooter, unescapeName } from '@coppice/scanner';
import { cannotRunRemotely, type Delivery, type Options, SAVE_MODES } from '@coppice/spark';
import { parseTypeOrSchema } from '@coppice/sql';
import { byName, childPath, concurrencyOf, inParallel, type Storage, storageFor } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { formatTitle } from '../tables/open-format.ts';
import type { TargetFormat } from '../writing/target.ts';
import type { RemoteQuery } from './remote-query.ts';
import { hadoopPath } from './table-reads.ts';

// The cluster writes its files into a write's staging folder, and this process commits them as it does its own.
// There they lie under directories of our own keys: one for each partition column, and then one for the bucket.

export interface PlacedWrite {
  readonly request: WriteRequest;
  readonly layout: WriteLayout;
  readonly format?: TargetFormat;
}

/** Begins a key's text, since Spark would store an empty one as NULL. */
const MARK = 'v';

export function checkWrite({ request, layout, format }: PlacedWrite): void {
  const hint = 'Run it on a connection without remote.';
  if (request.overwrite?.kind === 'files') throw cannotRunRemotely('OPTIMIZE', hint);
  if (format) throw cannotRunRemotely(`A write to a ${formatTitle(format.name)} table`, hint);
  if (layout.codec === 'brotli') throw cannotRunRemotely('A write with brotli', 'Use zstd.');
}

export function deliveryOf(plan: Plan, layout: WriteLayout, { settings, now }: StatementContext): Delivery {
  const context: BindContext = { timeZone: settings.timeZone, now, parseType: parseTypeOrSchema };
  const call = (name: string, ...args: Expr[]): Expr => resolveCall(name, args, context);
  const output = outputOf(plan);
  const { partitionColumns, dataColumns, buckets } = layout;
  const keys = partitionColumns.map(({ position, type }) => {
    const value = output[position];
    if (type.kind === 'binary') return call('hex', value);
    return type.kind === 'timestamp' ? call('unix_micros', value) : value;
  });
  if (buckets) {
    const hash = call('hash', ...buckets.columns.map(({ position }) => output[position]));
    keys.push(call('pmod', hash, literal(buckets.count, INT)));
  }
  const names = keyNames(layout);
  return {
    columns: [
      ...dataColumns.map(({ name, position }) => [name, output[position]] as const),
      ...keys.map((key, i) => [names[i], call('concat', literal(MARK, STRING), cast(key, STRING))] as const),
    ],
    ...arrangement(plan, layout, names),
  };
}

/** Dealing the rows anew by their `keys` gives a few large files in each partition, but would undo an ORDER BY. */
export function arrangement(
  plan: Plan,
  { order, dataColumns }: WriteLayout,
  keys: readonly string[],
): Omit<Delivery, 'columns'> {
  return {
    rebalanceBy: order || !isOrdered(plan) ? keys : undefined,
    sortBy: order && [...keys, ...order.columns.map((column) => dataColumns[column].name)],
  };
}

export function fileOptions({ codec, rowGroupRows }: WriteLayout): Options {
  return { compression: codec, 'parquet.block.row.count.limit': String(rowGroupRows) };
}

/** Short, since they take from the room in a directory's name, and unlike any column's. */
function keyNames({ partitionColumns, dataColumns, buckets }: WriteLayout): string[] {
  let prefix = 'k';
  while (dataColumns.some(({ name }) => new RegExp(`^${prefix}\\d+$`, 'i').test(name))) prefix += 'k';
  return Array.from({ length: partitionColumns.length + (buckets ? 1 : 0) }, (_, i) => `${prefix}${i}`);
}

function isOrdered(plan: Plan): boolean {
  return plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit'
    ? isOrdered(plan.input)
    : plan.kind === 'sort';
}

/** Has the cluster write the query's rows under a new folder, and gives the files that it made there. */
export async function stageFiles(
  query: RemoteQuery,
  folder: string,
  layout: WriteLayout,
  context: StatementContext,
): Promise<ForeignFile[]> {
  const options = fileOptions(layout);
  const path = hadoopPath(folder);
  const write = {
    input: query.relation,
    format: 'parquet',
    path,
    mode: SAVE_MODES.error,
    partitionBy: keyNames(layout),
    options,
  };
  for await (const _ of query.run({ command: { write } }));

  const storage = storageFor(folder, context.settings.access, { signal: context.signal });
  if (!(await storage.stat(folder))) {
    const hint = 'Write to storage that both reach under one name, such as S3 or a shared mount.';
    throw cannotRunRemotely(`A write to a folder that the cluster and this process do not share`, hint).withContext({
      path: folder,
    });
  }
  const found = await filesUnder(folder, [], storage);
  const files: ForeignFile[] = [];
  await inParallel([...found.entries()], concurrencyOf(storage), async ([i, { path, keys }]) => {
    const file = await storage.open(path);
    const { rowGroups } = await readFooter(file, () => undefined).finally(() => file.close());
    files[i] = {
      path,
      partition: layout.partitionColumns.map(({ type }, level) => partitionValue(keys[level], type, context)),
      bucket: layout.buckets && Number(keys.at(-1)),
      bytes: file.size,
      rows: rowGroups.reduce((sum, { rows }) => sum + rows, 0),
    };
  });
  return files;
}

type Keys = readonly (string | null)[];

/** In the order of Spark's tasks, which is that of an ORDER BY. */
async function filesUnder(folder: string, keys: Keys, storage: Storage): Promise<{ path: string; keys: Keys }[]> {
  const entries = (await storage.list(folder, true)).filter(({ name }) => !isHiddenName(name)).sort(byName);
  const found = [];
  for (const { name, kind } of entries) {
    const path = childPath(folder, name);
    const spelling = parseSegment(name)?.spelling;
    if (kind === 'file') found.push([{ path, keys }]);
    else if (spelling === undefined) throw internalError(`The cluster has left the folder ${path}.`);
    else
      found.push(
        await filesUnder(
          path,
          [...keys, spelling === NULL_PARTITION ? null : unescapeName(spelling).slice(MARK.length)],
          storage,
        ),
      );
  }
  return found.flat();
}

function partitionValue(key: string | null, type: DataType, { settings }: StatementContext): Value {
  if (key === null) return null;
  if (type.kind === 'binary') return Buffer.from(key, 'hex');
  return castValue(key, STRING, type.kind === 'timestamp' ? BIGINT : type, settings, 'ansi');
}
