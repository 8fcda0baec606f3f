export type { DeclaredTable } from './declared-table.ts';
export { type ExpectScanOptions, expectScan, type ScanAssertions, type ScanExpectation } from './expect-scan.ts';
export {
  type DeclaredFunction,
  type DeclaredLake,
  declareLake,
  type LakeDeclaration,
  type PlannedQuery,
  type PlanOptions,
} from './lake.ts';
export type { PlanWithScans, ScanPlan } from './scans.ts';
