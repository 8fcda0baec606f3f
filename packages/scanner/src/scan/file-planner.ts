import { forEachInSteps, inTurns, mapEachInSteps, pauseOrStop, type Steps, toCoppiceError, young } from '@coppice/core';
import type { ScanCounters, ScanProfile } from '@coppice/planner';
import { parentPath } from '@coppice/storage';
import { PartitionMap } from '../formats/partition-map.ts';
import type { Deletes } from '../formats/snapshot.ts';
import type { DataFile, LakeEnvironment, LakeTable } from '../lake/types.ts';
import { type Chunk, type Footer, fileColumns, MOST_CACHED_FOOTERS, type RowGroup } from '../parquet/index.ts';
import type { Evidence } from '../statistics/evidence.ts';
import { bindFile, evidenceIn, type FileBinding, leavesUnder } from './binding.ts';
import { bucketFilter } from './buckets.ts';
import type { Condition } from './condition.ts';
import { deletedWithin } from './deleted-rows.ts';
import { usefulPart } from './fetch-ahead.ts';
import { LateColumns } from './late-columns.ts';
import { countedIn } from './profile.ts';
import type { KnownFacts, ScanShape } from './shape.ts';
import { joinStandIns, standInRuns } from './stand-ins.ts';
import type { ScanTask, TaskFile } from './task.ts';
import { explainLoss } from './task-file.ts';

/** Bounds the memory for a table in which every file differs. */
const MOST_BINDINGS = 64;

/** Turns a file into the tasks for those of its row groups that the footer cannot rule out. */
export class FilePlanner {
  readonly #table: LakeTable;
  readonly #shape: ScanShape;
  readonly #environment: LakeEnvironment;
  readonly #profile: ScanProfile;
  readonly #partitionMap: PartitionMap | undefined;
  readonly #lateColumns: LateColumns | undefined;
  readonly #wantsFile: ((path: string) => boolean) | undefined;
  readonly #bindings = new Map<string, Promise<FileBinding>>();
  /** The columns that are read whatever the footer decides. */
  readonly #alwaysRead: readonly number[];
  #filesOpened = 0;
  #preparation: Promise<unknown> | undefined;

  constructor(table: LakeTable, shape: ScanShape, environment: LakeEnvironment, profile: ScanProfile) {
    this.#table = table;
    this.#shape = shape;
    this.#environment = environment;
    this.#profile = profile;
    this.#partitionMap = PartitionMap.of(table, shape.settings, profile);
    this.#lateColumns = table.schemaDeclared ? undefined : new LateColumns(table.columns, profile.warnings);
    const { buckets, rowFilters, skipFilters } = shape.spec;
    this.#wantsFile =
      buckets && bucketFilter(buckets, shape.settings.pruning ? [...rowFilters, ...skipFilters] : [], shape.settings);
    this.#alwaysRead = [...shape.output, ...(shape.topK ? shape.columnsIn(shape.topK.expr) : [])];
  }

  tasksOf(file: DataFile): Promise<ScanTask[]> {
    const directory = this.#profile.directories && (this.#partitionMap?.directoryOf(file) ?? parentPath(file.path));
    const planning = countedIn(this.#profile, directory, (counters) => this.#plan(file, counters));
    return directory === undefined ? planning : planning.then((tasks) => tasks.map((task) => ({ ...task, directory })));
  }

  async #plan(listed: DataFile, counters: ScanCounters): Promise<ScanTask[]> {
    const { path, partitionValues } = listed;
    const { storage, footers, signal, sightings } = this.#environment;
    if (this.#wantsFile?.(path) === false) return [];
    await pauseOrStop(signal);
    const opened = await storage.open(path).catch((error: unknown) => explainLoss(error, path));
    sightings?.files.push({ path, version: opened.version });
    try {
      // Writers leave files of no bytes behind, and Spark passes over them.
      if (opened.size === 0 && listed.size === undefined) return [];
      counters.filesRead++;
      const onRead = (bytes: number): void => {
        counters.bytesRead += bytes;
      };
      const footer = await footers.get(opened, onRead, ++this.#filesOpened <= MOST_CACHED_FOOTERS);
      const groups = footer.rowGroups.filter((group) => group.rows > 0);
      if (groups.length === 0) return [];
      const deleted = listed.deletes
        ? await inTurns(deletedIn(groups, await listed.deletes(this.#environment)), signal)
        : [];
      // A file that a commit has yet to move is opened where it was staged.
      const file = young({
        path: opened.path,
        version: opened.version,
        size: opened.size,
        partitionValues,
        binding: await this.#bindingOf(listed, footer),
      });
      await this.#prepare();
      const planning = mapEachInSteps(groups, (group, i) => this.#taskOf(file, group, deleted[i], counters));
      const tasks = joinStandIns((await inTurns(planning, signal)).filter((task) => task !== undefined));
      const { tail } = opened;
      if (tail === undefined) return tasks;
      return tasks.map((task) =>
        task.kind === 'read' ? { ...task, fetched: usefulPart(tail, task.chunks.values()) } : task,
      );
    } catch (error) {
      throw toCoppiceError(error).withContext({ path });
    } finally {
      opened.close();
    }
  }

  #prepare(): Promise<unknown> {
    const { conditions, skipping } = this.#shape;
    this.#preparation ??= inTurns(
      mapEachInSteps(skipping ? conditions : [], (condition) => condition.prepare()),
      this.#environment.signal,
    );
    return this.#preparation;
  }

  /** Files that are planned side by side wait for the first of their schema. */
  #bindingOf(file: DataFile, footer: Footer): Promise<FileBinding> {
    const { signal } = this.#environment;
    if (file.constants?.size) return inTurns(this.#bind(file, footer), signal);
    let binding = this.#bindings.get(footer.schemaKey);
    if (binding === undefined) {
      binding = inTurns(this.#bindFirst(file, footer), signal);
      if (this.#bindings.size === MOST_BINDINGS) this.#bindings.clear();
      this.#bindings.set(footer.schemaKey, binding);
    }
    return binding;
  }

  #bind({ constants }: DataFile, footer: Footer): Steps<FileBinding> {
    const { partitionColumns, snapshot } = this.#table;
    return bindFile(this.#shape, partitionColumns, footer, snapshot?.mapping, constants);
  }

  *#bindFirst(file: DataFile, footer: Footer): Steps<FileBinding> {
    const binding = yield* this.#bind(file, footer);
    this.#lateColumns?.check(file.path, yield* fileColumns(footer, this.#shape.settings));
    return binding;
  }

  *#taskOf(
    file: TaskFile,
    group: RowGroup,
    deleted: Float64Array | undefined,
    counters: ScanCounters,
  ): Steps<ScanTask | undefined> {
    const { conditions, skipping, settings } = this.#shape;
    const { rows } = group;
    const evidence = skipping ? yield* evidenceIn(group, file.binding, file.partitionValues, settings) : [];
    const facts = evidence.map((each) => each?.facts);
    const undecided: number[] = [];
    for (const [position, condition] of conditions.entries()) {
      const verdict = skipping ? yield* condition.judgeInSteps(facts) : 'some';
      if (verdict === 'some') undecided.push(position);
      if (verdict === 'none') {
        counters.rowGroupsSkipped++;
        return undefined;
      }
    }

    const open = undecided.map((position) => conditions[position]);
    // A footer counts deleted rows too.
    const runs =
      skipping && !deleted && !open.some(({ checked }) => checked) && standInRuns(this.#shape, evidence, rows);
    if (runs) return { kind: 'standIn', bytes: 0, plainBytes: 0, rows, rowGroups: 1, runs };

    for (const condition of open) this.#noteDoubts(condition, evidence, facts);
    const chunks = new Map<number, Chunk>();
    const columns = [...this.#alwaysRead];
    for (const condition of open) columns.push(...condition.columns);
    let [bytes, plainBytes] = [0, 0];
    yield* forEachInSteps(leavesUnder(file.binding, columns), (leaf) => {
      if (chunks.has(leaf)) return;
      const chunk = group.chunk(leaf);
      // Raw statistics are views of the footer, all of which would be kept alive and copied to a worker with them.
      chunks.set(leaf, { ...chunk, statistics: undefined });
      bytes += chunk.compressedBytes;
      plainBytes += Math.max(chunk.compressedBytes, chunk.plainBytes);
    });
    return young({ kind: 'read', bytes, plainBytes, rows, file, chunks, deleted, facts, undecided });
  }

  /** Says why a row group stays, where it may be only because its statistics could not be believed. */
  #noteDoubts(condition: Condition, evidence: readonly (Evidence | undefined)[], facts: KnownFacts): void {
    const { notes } = this.#profile;
    for (const input of condition.inputs) {
      const known = evidence[input];
      if (known === undefined) continue;
      for (const { reason, lifted } of known.doubts) {
        const { column, path } = this.#shape.inputs[input];
        const note = `${[column.name, ...path].join('.')} ${reason}`;
        if (notes.has(note)) continue;
        if (!lifted || condition.judge(facts.with(input, { ...known.facts, ...lifted })) === 'none') notes.add(note);
      }
    }
  }
}

/** For each row group. Positions count from the start of the file, whatever is skipped. */
function* deletedIn(groups: readonly RowGroup[], { positions }: Deletes): Steps<(Float64Array | undefined)[]> {
  const deleted: (Float64Array | undefined)[] = [];
  let firstRow = 0;
  for (const { rows } of groups) {
    deleted.push(yield* deletedWithin(positions, firstRow, rows));
    firstRow += rows;
  }
  return deleted;
}
