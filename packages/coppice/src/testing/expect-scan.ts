import { AssertionError } from 'node:assert';
import { CoppiceError, suggestName } from '@coppice/core';
import { checkOptions, checkString, invalidArgument } from '../api/arguments.ts';
import { type Claim, readsOnly, resolveColumns, USES, usesColumns } from './claims.ts';
import { describeScan, scanName } from './describe-scan.ts';
import { isScanOf, type JudgedScan, judge, type PlanWithScans, type ScanPlan } from './scans.ts';

/**
 * Each must hold for every column named, or with none named for some column. After `not`, it must hold for none.
 * A filter that only excludes NULL does not count as pruning, pushed or derived.
 */
export interface ScanAssertions {
  /** Files go unopened for the values of these columns of partitions, hidden or not, or of buckets, statically or dynamically. */
  toPrune(...columns: string[]): void;
  /** By constants and parameters. */
  toPruneStatically(...columns: string[]): void;
  /** By the keys of a join, the value of a subquery, or the best rows so far of a top-k, `min` or `max`. */
  toPruneDynamically(...columns: string[]): void;
  /** `pushedFilters` tests these columns. */
  toPush(...columns: string[]): void;
  /** `derivedFilters` tests these columns. */
  toDerive(...columns: string[]): void;
  /** `residualFilters` tests these columns. */
  toLeaveResidual(...columns: string[]): void;
  /** These columns are read from files, which partition columns never are. */
  toRead(...columns: string[]): void;
  /** No other column is read from files. */
  toReadOnly(...columns: string[]): void;
}

export interface ScanExpectation extends ScanAssertions {
  readonly not: ScanAssertions;
}

export interface ExpectScanOptions {
  /** Only this scan of the table, counting from 0 in the order of `scans`. */
  readonly index?: number;
  /** Count a join with an unfiltered table as pruning, for one that is known to hold few keys. */
  readonly anyJoin?: boolean;
}

/** Assertions about every scan of a table. One that fails throws an `AssertionError`, which any test runner reports. */
export function expectScan(plan: PlanWithScans, table: string, options: ExpectScanOptions = {}): ScanExpectation {
  checkString('The table', table);
  checkOptions('expectScan', options, ['index', 'anyJoin']);
  const { index, anyJoin = false } = options;
  if (typeof anyJoin !== 'boolean') throw invalidArgument('anyJoin', 'true or false', anyJoin);
  const all = scansOf(plan, table).map((scan) => judge(scan, anyJoin));
  if (index !== undefined && !(Number.isInteger(index) && index in all)) {
    throw invalidArgument('index', `from 0 to ${all.length - 1}, since those are the scans of "${table}"`, index);
  }
  const chosen = index === undefined ? all : [all[index]];
  return { ...assertions(chosen, all, false), not: assertions(chosen, all, true) };
}

function scansOf(plan: PlanWithScans, table: string): ScanPlan[] {
  if (!Array.isArray(plan?.scans)) {
    throw invalidArgument('The plan', 'what lake.plan gives, or what db.explain or db.query gives once awaited', plan);
  }
  const scans = plan.scans.filter((scan) => isScanOf(scan, table));
  if (scans.length > 0) return scans;
  const scanned = [...new Set(plan.scans.map((scan) => scan.table))];
  const reasons = 'A view, an alias, a table in memory and one that cannot affect the answer have no scan.';
  throw new CoppiceError({
    code: 'TABLE_NOT_SCANNED',
    message: `The plan has no scan of "${table}".`,
    hint: `${scanned.length > 0 ? suggestName(table, scanned, 'It scans') : 'It scans no files at all.'} ${reasons}`,
  });
}

function assertions(chosen: readonly JudgedScan[], all: readonly JudgedScan[], negated: boolean): ScanAssertions {
  const assertion = (claimOf: (columns: readonly string[]) => Claim): ((...columns: string[]) => void) =>
    function check(...columns: string[]): void {
      for (const column of columns) checkString('A column', column);
      const claim = claimOf(resolveColumns(all[0], columns));
      const failed = chosen.filter((scan) => !(negated ? claim.isDenied(scan) : claim.holds(scan)));
      if (failed.length === 0) return;
      const { table } = all[0].report;
      const expected = `Expected ${table} ${negated ? 'not to' : 'to'} ${claim.phrase}.`;
      const details = failed.map((scan) => describeScan(scan, scanName(scan, all), claim.isAboutPruning === true));
      const message = [expected, ...details].join('\n\n');
      throw new AssertionError({ message, operator: 'fail', stackStartFn: check });
    };
  const using = (use: keyof typeof USES): ScanAssertions['toPrune'] =>
    assertion((columns) => usesColumns(USES[use], columns));
  return {
    toPrune: using('prune'),
    toPruneStatically: using('pruneStatically'),
    toPruneDynamically: using('pruneDynamically'),
    toPush: using('push'),
    toDerive: using('derive'),
    toLeaveResidual: using('leaveResidual'),
    toRead: using('read'),
    toReadOnly: assertion(readsOnly),
  };
}
