import { CoppiceError, forEachInSteps, inTurns, pauseOrStop, type Steps, sortInSteps } from '@coppice/core';
import type { DiscoveryCounters } from '@coppice/planner';
import type { LakeEnvironment } from '@coppice/scanner';
import { byName, childPath, type Entry, listIfPresent } from '@coppice/storage';
import { type Action, parseActions } from './actions.ts';

const COMMIT = /^(\d{20})\.json$/;
const CHECKPOINT = /^(\d{20})\.checkpoint\.(?:\d{10}\.(\d{10})\.parquet|parquet|[\w-]+\.(?:json|parquet))$/;

export function logFolder(location: string): string {
  return childPath(location, '_delta_log');
}

export function logPath(location: string, version: number, suffix = 'json'): string {
  return childPath(logFolder(location), `${String(version).padStart(20, '0')}.${suffix}`);
}

export interface Checkpoint {
  readonly version: number;
  readonly paths: readonly string[];
}

/** The files from which one version is rebuilt. */
export interface Segment {
  readonly checkpoint: Checkpoint | undefined;
  readonly commits: readonly number[];
}

/** A table's log as one listing shows it. The listing outranks `_last_checkpoint`, which may be old or wrong. */
export class Log {
  readonly location: string;
  readonly environment: LakeEnvironment;
  readonly counters: DiscoveryCounters = { directoriesListed: 1, filesRead: 0, bytesRead: 0 };
  readonly commits: Map<number, Entry> = new Map();
  /** Those with all their parts, the oldest first. */
  readonly checkpoints: Checkpoint[] = [];
  #latest = -1;

  static async list(location: string, environment: LakeEnvironment): Promise<Log> {
    const listUpTo = async (last: number): Promise<Log> => {
      const log = new Log(location, environment);
      const entries = await listIfPresent(environment.storage, logFolder(location));
      await inTurns(log.#take(entries, last), environment.signal);
      return log;
    };
    const log = await listUpTo(Infinity);
    // A listing that runs beside commits can show one and miss the one before it. The next shows both.
    return log.latest < 0 || log.segment(log.latest) ? log : listUpTo(log.latest);
  }

  private constructor(location: string, environment: LakeEnvironment) {
    this.location = location;
    this.environment = environment;
  }

  *#take(entries: readonly Entry[], last: number): Steps<void> {
    const parts = new Map<string, string[]>();
    yield* forEachInSteps(yield* sortInSteps(entries, byName), (entry) => {
      const [name, digits, count = '1'] = COMMIT.exec(entry.name) ?? CHECKPOINT.exec(entry.name) ?? [];
      const version = Number(digits);
      if (name === undefined || version > last || entry.kind !== 'file') return;
      if (COMMIT.test(name)) this.commits.set(version, entry);
      else {
        const key = Number(count) === 1 ? name : `${version}/${count}`;
        const paths = [...(parts.get(key) ?? []), childPath(logFolder(this.location), name)];
        parts.set(key, paths);
        if (paths.length !== Number(count)) return;
        this.checkpoints.push({ version, paths });
      }
      this.#latest = version;
    });
  }

  /** -1 where there is no table. */
  get latest(): number {
    return this.#latest;
  }

  /** Gives `undefined` if a file that the version needs has gone. */
  segment(version: number): Segment | undefined {
    const checkpoint = this.checkpoints.findLast((each) => each.version <= version);
    const commits = this.commitsAfter(checkpoint?.version ?? -1, version);
    return commits && { checkpoint, commits };
  }

  /** Gives `undefined` unless all are there. */
  commitsAfter(first: number, last: number): number[] | undefined {
    const versions: number[] = [];
    for (let version = first + 1; version <= last; version++) {
      if (!this.commits.has(version)) return undefined;
      versions.push(version);
    }
    return versions;
  }

  /** The first from which every later one can be rebuilt. */
  get earliest(): number {
    let first = this.latest;
    while (this.commits.has(first)) first--;
    return first < 0 ? 0 : (this.checkpoints.find(({ version }) => version >= first)?.version ?? this.latest);
  }

  /** Changes if the table is deleted and made again. */
  async stamp(version: number): Promise<string | undefined> {
    const entry = this.commits.get(version);
    if (entry === undefined || entry.state) return entry?.state?.version;
    const file = await this.environment.storage.open(logPath(this.location, version));
    file.close();
    return file.version;
  }

  readCommit(version: number): Promise<Action[]> {
    return this.readActions(logPath(this.location, version));
  }

  async readActions(path: string): Promise<Action[]> {
    await pauseOrStop(this.environment.signal);
    const bytes = await this.environment.storage.readAll(path);
    this.counters.filesRead++;
    this.counters.bytesRead += bytes.length;
    return inTurns(parseActions(bytes, path), this.environment.signal);
  }

  noVersion(wanted: string): CoppiceError {
    return new CoppiceError({
      code: 'DELTA_VERSION_NOT_FOUND',
      message: `The Delta table ${this.location} has no version ${wanted}. It has ${this.earliest} to ${this.latest}.`,
      path: this.location,
      hint: 'DESCRIBE HISTORY lists them.',
    });
  }
}
