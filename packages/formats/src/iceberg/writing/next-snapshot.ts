import { randomBytes, randomUUID } from 'node:crypto';
import { forEachInSteps, inTurns, mapInSteps, type Steps, sumInSteps } from '@coppice/core';
import { childPath, type WritableStorage } from '@coppice/storage';
import { METADATA_FOLDER } from '../catalogs/folder.ts';
import { type Entry, entriesOf, type Fetch, hasLiveFiles, manifestsOf } from '../manifests/read-manifests.ts';
import {
  ADDED,
  DATA,
  DELETED,
  EQUALITY_DELETES,
  EXISTING,
  type Manifest,
  POSITION_DELETES,
} from '../manifests/records.ts';
import { encodeManifest, encodeManifestList, type ManifestChange } from '../manifests/write-manifests.ts';
import type { Locations } from '../metadata/locations.ts';
import { currentSnapshot, numberProperty, type Snapshot, type TableMetadata } from '../metadata/table-metadata.ts';
import { Partitioning } from '../partitioning/partitioning.ts';
import { fetcher } from '../reading/table-files.ts';
import type { Removal } from './removal.ts';

/** Iceberg's own defaults. */
const [MERGE_FROM_COUNT, MANIFEST_BYTES] = [100, 8 << 20];
const ENTRIES_PER_MANIFEST = 20_000;

/** What a write makes of a snapshot's manifests. */
export interface Survey {
  readonly kept: readonly Manifest[];
  readonly rewritten: readonly ManifestChange[];
  readonly removed: readonly Entry[];
  /** The delete files that stay, if the write replaces anything. */
  readonly deletes: readonly Entry[];
}

/** Writes the manifests and the list of one new snapshot, as often as its commit is tried. */
export class SnapshotWriter {
  readonly #id = (randomBytes(8).readBigUInt64LE() >> 1n) | 1n;
  readonly #locations: Locations;
  readonly #storage: WritableStorage;
  readonly #fetch: Fetch;
  readonly #signal: AbortSignal | undefined;
  readonly #added: readonly Entry[];
  readonly #written: string[] = [];
  /** Those of the added files, which serve every attempt and come first in `#written`. */
  #own: Manifest[] | undefined;

  constructor(added: readonly Entry[], locations: Locations, storage: WritableStorage, signal?: AbortSignal) {
    this.#added = added;
    this.#locations = locations;
    this.#storage = storage;
    this.#signal = signal;
    this.#fetch = fetcher(locations, storage, signal);
  }

  /** Manifests without a removed file are kept, until there are so many small ones that queries would feel it. */
  async survey(metadata: TableMetadata, removal: Removal | undefined): Promise<Survey> {
    const manifests = (await manifestsOf(currentSnapshot(metadata), this.#fetch, this.#signal)).filter(hasLiveFiles);
    const partitioning = new Partitioning(metadata);
    const merged = new Set(toMerge(manifests, metadata));
    const [kept, rewritten, removed, deletes]: [Manifest[], ManifestChange[], Entry[], Entry[]] = [[], [], [], []];
    const merging: ManifestChange[number][] = [];
    for (const manifest of manifests) {
      // The earliest lists lack counts that later ones require.
      const isOutdated = typeof manifest.added_rows_count !== 'number';
      const mustRead = removal !== undefined || isOutdated || merged.has(manifest);
      const entries = mustRead ? await entriesOf(manifest, partitioning, this.#fetch, this.#signal) : [];
      const removedBefore = removed.length;
      const judge = (entry: Entry): ManifestChange[number] => {
        const status = removal?.(entry) ? DELETED : EXISTING;
        if (status === DELETED) removed.push(entry);
        else if (contentOf(entry) !== DATA) deletes.push(entry);
        return { entry, status };
      };
      const change = await inTurns(mapInSteps(entries, judge), this.#signal);
      if (merged.has(manifest))
        await inTurns(
          forEachInSteps(change, (each) => merging.push(each)),
          this.#signal,
        );
      else if (isOutdated || removed.length > removedBefore) rewritten.push(change);
      else kept.push(manifest);
    }
    return { kept, rewritten: [...rewritten, merging], removed, deletes };
  }

  /** The table with the new snapshot as its current one. */
  async write(metadata: TableMetadata, survey: Survey, operation: string): Promise<TableMetadata> {
    await this.#storage.makeDirectory(this.#folder(metadata));
    this.#own ??= await this.#putManifests([this.#added.map((entry) => ({ entry, status: ADDED }))], metadata);
    const manifests = [...this.#own, ...(await this.#putManifests(survey.rewritten, metadata)), ...survey.kept];
    const parent = currentSnapshot(metadata);
    const version = metadata['format-version'];
    const sequence = version === 1 ? undefined : (metadata['last-sequence-number'] ?? 0) + 1;
    // Time travel needs the log to rise, whatever the clocks of its writers say.
    const time = Math.max(Date.now(), metadata['last-updated-ms'] + 1);
    const summary = await inTurns(summaryOf(parent, this.#added, survey.removed), this.#signal);
    const described = {
      'snapshot-id': this.#id,
      'parent-snapshot-id': parent?.['snapshot-id'],
      'sequence-number': sequence,
      'timestamp-ms': time,
      'schema-id': metadata['current-schema-id'],
      summary: { operation, ...summary, 'engine-name': 'coppice' },
    };
    const list = childPath(this.#folder(metadata), `snap-${this.#id}-${randomUUID()}.avro`);
    await this.#put(list, await inTurns(encodeManifestList(manifests, described, version), this.#signal));
    await this.#storage.sync(this.#folder(metadata));
    return {
      ...metadata,
      'last-sequence-number': sequence,
      'last-updated-ms': time,
      'current-snapshot-id': this.#id,
      snapshots: [...metadata.snapshots, { ...described, 'manifest-list': this.#locations.record(list) }],
      refs: { ...metadata.refs, main: { ...metadata.refs.main, 'snapshot-id': this.#id, type: 'branch' } },
      'snapshot-log': [...metadata['snapshot-log'], { 'snapshot-id': this.#id, 'timestamp-ms': time }],
    };
  }

  /** Deletes what one attempt, or all of them, wrote in vain. A file that stays is in nobody's way. */
  async discard(what: 'attempt' | 'all'): Promise<void> {
    const paths = this.#written.splice(what === 'all' ? 0 : (this.#own?.length ?? 0));
    await Promise.allSettled(paths.map((path) => this.#storage.delete(path)));
  }

  async #putManifests(changes: readonly ManifestChange[], metadata: TableMetadata): Promise<Manifest[]> {
    const manifests: Manifest[] = [];
    for (const change of changes) {
      for (let start = 0; start < change.length; start += ENTRIES_PER_MANIFEST) {
        const path = childPath(this.#folder(metadata), `${randomUUID()}-m0.avro`);
        const part = change.slice(start, start + ENTRIES_PER_MANIFEST);
        const encoding = encodeManifest(part, metadata, this.#id, this.#locations.record(path));
        const { bytes, manifest } = await inTurns(encoding, this.#signal);
        await this.#put(path, bytes);
        manifests.push(manifest);
      }
    }
    return manifests;
  }

  async #put(path: string, bytes: Uint8Array): Promise<void> {
    this.#written.push(path);
    await this.#storage.finish(path, [bytes]);
    await this.#storage.sync(path);
  }

  #folder({ properties }: TableMetadata): string {
    const chosen = properties['write.metadata.path'];
    return chosen ? this.#locations.find(chosen) : childPath(this.#locations.root, METADATA_FOLDER);
  }
}

export function contentOf({ file }: Entry): number {
  return file.content ?? DATA;
}

function toMerge(manifests: readonly Manifest[], metadata: TableMetadata): Manifest[] {
  if (metadata.properties['commit.manifest-merge.enabled']?.toLowerCase() === 'false') return [];
  const fewest = numberProperty(metadata, 'commit.manifest.min-count-to-merge', MERGE_FROM_COUNT);
  const largest = numberProperty(metadata, 'commit.manifest.target-size-bytes', MANIFEST_BYTES) / fewest;
  const small = manifests.filter(
    ({ content = DATA, partition_spec_id: spec, manifest_length: bytes }) =>
      content === DATA && spec === metadata['default-spec-id'] && bytes < largest,
  );
  return small.length >= fewest ? small : [];
}

/** What a summary counts, its word for a loss, and what one file adds to it. */
const MEASURES: readonly [name: string, verb: string, measure: (entry: Entry) => number][] = [
  ['data-files', 'deleted', (entry) => Number(contentOf(entry) === DATA)],
  ['records', 'deleted', rowsOfKind(DATA)],
  ['files-size', 'removed', ({ file }) => file.file_size_in_bytes],
  ['delete-files', 'removed', (entry) => Number(contentOf(entry) !== DATA)],
  ['position-deletes', 'removed', rowsOfKind(POSITION_DELETES)],
  ['equality-deletes', 'removed', rowsOfKind(EQUALITY_DELETES)],
];

function rowsOfKind(content: number): (entry: Entry) => number {
  return (entry) => (contentOf(entry) === content ? entry.file.record_count : 0);
}

/** Other engines answer counts from these totals, so one that the parent lacks stays unknown. */
function* summaryOf(
  parent: Snapshot | undefined,
  added: readonly Entry[],
  removed: readonly Entry[],
): Steps<Record<string, string>> {
  const summary: Record<string, string> = {};
  for (const [name, verb, measure] of MEASURES) {
    const [gain, loss] = [yield* sumInSteps(added, measure), yield* sumInSteps(removed, measure)];
    const total = (parent ? Number(parent.summary?.[`total-${name}`]) : 0) + gain - loss;
    if (gain > 0) summary[`added-${name}`] = String(gain);
    if (loss > 0) summary[`${verb}-${name}`] = String(loss);
    if (total >= 0) summary[`total-${name}`] = String(total);
  }
  return summary;
}
