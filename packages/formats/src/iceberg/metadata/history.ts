import {
  arrayType,
  BIGINT,
  BOOLEAN,
  CoppiceError,
  forEachInSteps,
  formatTimestamp,
  mapInSteps,
  mapType,
  STRING,
  type Steps,
  sortInSteps,
  TIMESTAMP,
  type Value,
} from '@coppice/core';
import type { History, TimeTravel } from '@coppice/scanner';
import { currentSnapshot, type Snapshot, snapshotWithId, type TableMetadata } from './table-metadata.ts';

export interface Moment {
  readonly snapshot: Snapshot | undefined;
  readonly schemaId: number;
}

/** As in Spark, a branch has the table's present schema, and any other past state the schema of its time. */
export function momentOf(metadata: TableMetadata, asOf: TimeTravel | undefined, path: string): Moment {
  const present = metadata['current-schema-id'];
  if (asOf === undefined) return { snapshot: currentSnapshot(metadata), schemaId: present };
  const then = (snapshot: Snapshot): Moment => ({ snapshot, schemaId: snapshot['schema-id'] ?? present });
  if (asOf.kind === 'timestamp') return then(snapshotAt(metadata, asOf.micros, path));

  const { version } = asOf;
  const numbered = /^-?\d+$/.test(version) ? snapshotWithId(metadata, BigInt(version)) : undefined;
  if (numbered) return then(numbered);
  const ref = Object.hasOwn(metadata.refs, version) ? metadata.refs[version] : undefined;
  const snapshot = snapshotWithId(metadata, ref?.['snapshot-id']);
  if (snapshot) return ref?.type === 'branch' ? { snapshot, schemaId: present } : then(snapshot);
  throw notFound(`${path} has no snapshot, branch or tag "${version}".`, path);
}

/** By the log, since after a rollback the newest snapshot of a time is not the one that was current. */
function snapshotAt(metadata: TableMetadata, micros: bigint, path: string): Snapshot {
  const entry = metadata['snapshot-log'].findLast((each) => microsOf(each) <= micros);
  const snapshot = snapshotWithId(metadata, entry?.['snapshot-id']);
  if (snapshot) return snapshot;
  throw notFound(`${path} keeps no snapshot that was current at ${formatTimestamp(micros, 'UTC')} UTC.`, path);
}

function microsOf(timed: { readonly 'timestamp-ms': number }): bigint {
  return BigInt(timed['timestamp-ms']) * 1000n;
}

function notFound(message: string, path: string): CoppiceError {
  return new CoppiceError({ code: 'VERSION_NOT_FOUND', message, path, hint: 'DESCRIBE HISTORY lists its snapshots.' });
}

export function* historyOf(metadata: TableMetadata): Steps<History> {
  const ancestors = yield* ancestorsOf(metadata);
  const refs = Object.entries(metadata.refs);
  const rowOf = (snapshot: Snapshot): Value[] => {
    const { 'snapshot-id': id, summary: { operation = null, ...summary } = {} } = snapshot;
    const names = refs.filter(([, ref]) => ref['snapshot-id'] === id).map(([name]) => name);
    const parent = snapshot['parent-snapshot-id'] ?? null;
    return [id, microsOf(snapshot), operation, parent, ancestors.has(id), names, Object.entries(summary)];
  };
  const newestFirst = (a: Snapshot, b: Snapshot): number =>
    (b['sequence-number'] ?? 0) - (a['sequence-number'] ?? 0) || b['timestamp-ms'] - a['timestamp-ms'];
  return {
    columns: [
      { name: 'version', type: BIGINT },
      { name: 'timestamp', type: TIMESTAMP },
      { name: 'operation', type: STRING },
      { name: 'parent', type: BIGINT },
      { name: 'isCurrentAncestor', type: BOOLEAN },
      { name: 'refs', type: arrayType(STRING) },
      { name: 'summary', type: mapType(STRING, STRING) },
    ],
    rows: yield* mapInSteps(yield* sortInSteps(metadata.snapshots.toReversed(), newestFirst), rowOf),
  };
}

/** The ids of the current snapshot and of those that led to it. */
function* ancestorsOf(metadata: TableMetadata): Steps<Set<bigint>> {
  const parents = new Map<bigint, bigint | undefined>();
  yield* forEachInSteps(metadata.snapshots, (each) => parents.set(each['snapshot-id'], each['parent-snapshot-id']));
  const ancestors = new Set<bigint>();
  for (let id = metadata['current-snapshot-id']; id !== undefined && !ancestors.has(id); id = parents.get(id)) {
    ancestors.add(id);
    yield;
  }
  return ancestors;
}
