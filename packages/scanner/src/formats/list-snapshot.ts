import {
  conjunctsOf,
  type Expr,
  forEachInSteps,
  forEachRunInSteps,
  inTurns,
  nameKey,
  pauseOrStop,
  type Steps,
  sortInSteps,
  valueKey,
} from '@coppice/core';
import type { ScanProfile } from '@coppice/planner';
import { type Candidate, type Partition, PartitionFilter } from '../lake/partition-filter.ts';
import type { LakeEnvironment, ListingRequest } from '../lake/types.ts';
import { compileDescriber } from '../pruner/derived-facts.ts';
import { constantFacts, type Facts } from '../pruner/facts.ts';
import { compilePruner, type Pruner } from '../pruner/pruner.ts';
import { byPromise } from '../scan/threshold.ts';
import type { PartitionMap } from './partition-map.ts';
import type { FormatFile, TableSnapshot } from './snapshot.ts';

/** Files that agree in their partition values down to some level, as those under a directory do. */
interface Branch extends Candidate {
  readonly files: FormatFile[];
}

/** The files of a snapshot that a request cannot rule out. For a top-k, the most promising come first. */
export async function* listSnapshot(
  snapshot: TableSnapshot,
  request: ListingRequest,
  environment: LakeEnvironment,
  profile: ScanProfile,
  map: PartitionMap | undefined,
): AsyncGenerator<FormatFile> {
  const { settings, signal } = environment;
  const selection = new FileSelection(snapshot, request, environment, profile, map);
  const { order } = request;
  if (order === undefined) return yield* selection.files();

  const describeKey = compileDescriber(order.expr, settings);
  const compare = byPromise(order);
  const ranked = [];
  for await (const file of selection.files()) ranked.push({ file, key: describeKey(selection.factsOf(file)) });
  let threshold: { readonly expr: Expr; readonly pruner: Pruner } | undefined;
  const sorting = sortInSteps(ranked, (a, b) => compare(a.key, b.key));
  for (const { file } of await inTurns(sorting, signal)) {
    await pauseOrStop(signal);
    const expr = request.threshold?.();
    if (expr !== threshold?.expr) threshold = expr && { expr, pruner: compilePruner(expr, settings) };
    if (threshold?.pruner(selection.factsOf(file)) !== 'none') yield file;
    else map?.mark('pruned', file);
  }
}

/** How many files are judged between two looks at the clock. */
const FILES_PER_TURN = 256;

class FileSelection {
  readonly #snapshot: TableSnapshot;
  readonly #environment: LakeEnvironment;
  readonly #profile: ScanProfile;
  readonly #map: PartitionMap | undefined;
  readonly #partitions: PartitionFilter;
  readonly #levels: ReadonlyMap<string, number>;
  /** Those that partition values do not decide. */
  readonly #statistical: readonly Expr[];
  readonly #exact: readonly Expr[];

  constructor(
    snapshot: TableSnapshot,
    request: ListingRequest,
    environment: LakeEnvironment,
    profile: ScanProfile,
    map: PartitionMap | undefined,
  ) {
    const { settings } = environment;
    const { filters, skipFilters, rowFilters = [] } = request;
    this.#snapshot = snapshot;
    this.#environment = environment;
    this.#profile = profile;
    this.#map = map;
    this.#partitions = new PartitionFilter(snapshot.partitionColumns, { filters, skipFilters }, environment, profile);
    this.#levels = new Map(snapshot.partitionColumns.map((name, level) => [nameKey(name), level]));
    this.#exact = settings.pruning ? filters.flatMap(conjunctsOf) : [];
    this.#statistical =
      settings.pruning && settings.filterPushdown ? [...rowFilters, ...skipFilters].flatMap(conjunctsOf) : [];
  }

  async *files(): AsyncGenerator<FormatFile> {
    const { settings, signal } = this.#environment;
    const pruners = this.#statistical.map((filter) => compilePruner(filter, settings));
    let exactPruners: readonly Pruner[] | undefined;
    let [judged, skipped, unread] = [0, 0, 0];
    const mayMatch = (facts: Facts): boolean => {
      exactPruners ??= this.#exact.map((filter) => compilePruner(filter, settings));
      const matches = allow(exactPruners, facts) && allow(pruners, facts);
      if (!matches) unread++;
      return matches;
    };
    const selector = { filters: [...this.#exact, ...this.#statistical], mayMatch };
    try {
      for await (const group of this.#snapshot.files(selector, this.#environment)) {
        const root: Branch = { value: undefined, failure: undefined, files: [...group] };
        const partitions: Branch[] = [];
        await inTurns(this.#descend([root], [], 0, partitions), signal);
        for (const { files, failure } of partitions) {
          for (const file of files) {
            if (failure) throw failure.withContext({ path: file.path });
            if (++judged % FILES_PER_TURN === 0) await pauseOrStop(signal);
            if (pruners.length === 0 || allow(pruners, this.factsOf(file))) yield file;
            else {
              skipped++;
              this.#map?.mark('pruned', file);
            }
          }
        }
      }
    } finally {
      // A LIMIT leaves the loop early.
      this.#noteSkips(unread, skipped);
    }
  }

  #noteSkips(manifests: number, files: number): void {
    const { notes } = this.#profile;
    if (manifests > 0) {
      const count = manifests === 1 ? '1 manifest' : `${manifests} manifests`;
      notes.add(`The table's own summaries ruled out ${count} unread. The partitions listed there are in no count.`);
    }
    if (files > 0)
      notes.add(`The table's own statistics ruled out ${files} ${files === 1 ? 'file' : 'files'} unopened.`);
  }

  factsOf(file: FormatFile): Facts {
    let recorded: Facts | undefined;
    return (column, path) => {
      const level = this.#levels.get(nameKey(column.name));
      if (level !== undefined) return constantFacts(file.partitionValues[level]);
      recorded ??= file.facts();
      return recorded(column, path);
    };
  }

  /** Adds to `found` each partition that the filters leave. The branches are at `level`, under `values`. */
  *#descend(branches: readonly Branch[], values: Partition['values'], level: number, found: Branch[]): Steps<void> {
    const kept = yield* this.#partitions.select(branches, { values }, level);
    this.#profile.counters.directoriesPruned += branches.length - kept.length;
    if (this.#map) yield* markBranches(this.#map, branches, new Set(kept), level);
    if (level === this.#levels.size) return yield* forEachInSteps(kept, (branch) => found.push(branch));
    for (const { value, failure, files } of kept) {
      const inner = yield* branchesOf(files, level, failure);
      yield* this.#descend(inner, level === 0 ? [] : [...values, value], level + 1, found);
      yield;
    }
  }
}

function markBranches(
  map: PartitionMap,
  all: readonly Branch[],
  kept: ReadonlySet<Branch>,
  level: number,
): Steps<void> {
  return forEachInSteps(all, (branch) => {
    if (branch.files.length > 0) map.mark(kept.has(branch) ? 'found' : 'pruned', branch.files[0], level);
  });
}

function allow(pruners: readonly Pruner[], facts: Facts): boolean {
  return pruners.every((pruner) => pruner(facts) !== 'none');
}

function* branchesOf(files: readonly FormatFile[], position: number, failure: Branch['failure']): Steps<Branch[]> {
  const branches = new Map<string, Branch>();
  // A format may give the files of one partition the same list of values, which then needs only one key.
  const byList = new Map<FormatFile['partitionValues'], Branch>();
  yield* forEachRunInSteps(files, (run) => {
    for (const file of run) {
      let branch = byList.get(file.partitionValues);
      if (branch === undefined) {
        const value = file.partitionValues[position];
        branch = branches.get(valueKey(value)) ?? { value, failure, files: [] };
        branches.set(valueKey(value), branch);
        byList.set(file.partitionValues, branch);
      }
      branch.files.push(file);
    }
  });
  return [...branches.values()];
}
