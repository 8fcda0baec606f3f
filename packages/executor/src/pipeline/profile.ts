import type { OperatorProfile, QueryProfile, ScanProfile } from '@coppice/planner';
import { mergeScanProfile, newScanProfile } from '@coppice/scanner';

export function newQueryProfile(mapsDirectories = false): QueryProfile {
  return { operators: new Map(), scans: new Map(), joins: new Map(), mapsDirectories };
}

export function scanProfileOf(profile: QueryProfile, id: number): ScanProfile {
  const scan = profile.scans.get(id) ?? newScanProfile(profile.mapsDirectories);
  profile.scans.set(id, scan);
  return scan;
}

/** Adds to an operator's totals. Work that is no operator's, such as handing on a result, has no id. */
export function record(profile: QueryProfile, id: number | undefined, rows: number, milliseconds: number): void {
  if (id === undefined) return;
  const totals = totalsOf(profile, id);
  totals.rows += rows;
  totals.milliseconds += milliseconds;
}

export function recordSpill(profile: QueryProfile, id: number | undefined, bytes: number): void {
  if (id === undefined) return;
  const totals = totalsOf(profile, id);
  totals.spilledBytes = (totals.spilledBytes ?? 0) + bytes;
}

function totalsOf({ operators }: QueryProfile, id: number): OperatorProfile {
  const totals = operators.get(id) ?? { rows: 0, milliseconds: 0 };
  operators.set(id, totals);
  return totals;
}

export function mergeQueryProfile(into: QueryProfile, from: QueryProfile): void {
  for (const [id, { rows, milliseconds }] of from.operators) record(into, id, rows, milliseconds);
  for (const [id, scan] of from.scans) mergeScanProfile(scanProfileOf(into, id), scan);
}

/** Splits a thread's time among operators: each lap goes to whoever worked since the last. */
export class Stopwatch {
  #last = performance.now();

  lap(): number {
    const started = this.#last;
    this.#last = performance.now();
    return this.#last - started;
  }

  skip(milliseconds: number): void {
    this.#last += milliseconds;
  }
}
