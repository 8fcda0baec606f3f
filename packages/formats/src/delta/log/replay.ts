import { type Field, filterInSteps, forEachInSteps, inTurns, LargeMap, type Steps, sumInSteps } from '@coppice/core';
import { ahead, concurrencyOf } from '@coppice/storage';
import { corruptLog } from '../errors.ts';
import { type Action, type Add, fileKey, type Metadata, type Protocol } from './actions.ts';
import { DEFINITION_COLUMNS } from './checkpoint-schema.ts';
import { type Log, logFolder, type Segment } from './listing.ts';
import { readCheckpoint } from './read-checkpoint.ts';

/** What the log says of one version. */
export interface TableState {
  readonly version: number;
  /** Of that version's commit. */
  readonly stamp: string | undefined;
  readonly protocol: Protocol;
  readonly metadata: Metadata;
  readonly files: readonly Add[];
  /** Of those files. */
  readonly bytes: number;
}

/** Rebuilds a version, from `known` where that is an earlier one of the same table. */
export async function stateAt(log: Log, version: number, known?: TableState): Promise<TableState> {
  const later = known && known.version <= version ? log.commitsAfter(known.version, version) : undefined;
  const continues = later && known?.stamp !== undefined && known.stamp === (await log.stamp(known.version));
  if (continues && later.length === 0) return known;
  const segment = continues ? { checkpoint: undefined, commits: later } : segmentOf(log, version);
  let { protocol, metadata }: Partial<TableState> = continues ? known : {};
  const files = await replay(log, segment, DEFINITION_COLUMNS, continues ? known.files : [], (action) => {
    protocol = action.protocol ?? protocol;
    metadata = action.metaData ?? metadata;
  });
  if (!protocol || !metadata) throw corruptLog(logFolder(log.location), 'it gives no protocol or no metadata');
  const bytes = await inTurns(
    sumInSteps(files, ({ size }) => size),
    log.environment.signal,
  );
  return { version, stamp: await log.stamp(version), protocol, metadata, files, bytes };
}

export function segmentOf(log: Log, version: number): Segment {
  const segment = log.segment(version);
  if (segment) return segment;
  if (version < log.latest) throw log.noVersion(String(version));
  let missing = version;
  while (log.commits.has(missing)) missing--;
  throw corruptLog(logFolder(log.location), `commit ${missing} is missing, and no whole checkpoint follows it`);
}

/** Gives the files that are left after a segment. `see` gets its other actions in order, those in `columns` at least. */
export async function replay(
  log: Log,
  { checkpoint, commits }: Segment,
  columns: readonly Field[],
  before: readonly Add[],
  see: (action: Action) => void,
): Promise<readonly Add[]> {
  const { adds = before, others = [] } = checkpoint ? await readCheckpoint(log, checkpoint, columns) : {};
  const { storage, signal } = log.environment;
  await inTurns(forEachInSteps(others, see), signal);
  const changes = new FileChanges();
  function* apply(actions: readonly Action[]): Steps<void> {
    yield* forEachInSteps(actions, see);
    // The actions of one commit have no order, and a file that it both removes and adds stays.
    yield* forEachInSteps(actions, ({ remove }) => remove && changes.record(fileKey(remove), undefined));
    yield* forEachInSteps(actions, ({ add }) => add && changes.record(fileKey(add), add));
  }
  const width = concurrencyOf(storage);
  for await (const actions of ahead(commits, { width }, (version) => log.readCommit(version)))
    await inTurns(apply(actions), signal);
  return inTurns(changes.applyTo(adds), signal);
}

/** The last action on each file, in the order in which the files first came up. */
class FileChanges {
  readonly #positions = new LargeMap<number>();
  readonly #latest: (Add | undefined)[] = [];

  /** A file that was removed has no `Add`. */
  record(key: string, add: Add | undefined): void {
    const position = this.#positions.get(key);
    if (position === undefined) this.#positions.set(key, this.#latest.push(add) - 1);
    else this.#latest[position] = add;
  }

  *applyTo(adds: readonly Add[]): Steps<readonly Add[]> {
    if (this.#latest.length === 0) return adds;
    const files = yield* filterInSteps(adds, (add) => this.#positions.get(fileKey(add)) === undefined);
    yield* forEachInSteps(this.#latest, (add) => add && files.push(add));
    return files;
  }
}
