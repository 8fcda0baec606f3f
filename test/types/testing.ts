import { type ExplainResult, type QueryResult, sql } from 'coppice';
import {
  type DeclaredFunction,
  type DeclaredLake,
  type DeclaredTable,
  declareLake,
  type ExpectScanOptions,
  expectScan,
  type LakeDeclaration,
  type PlannedQuery,
  type PlanOptions,
  type PlanWithScans,
  type ScanAssertions,
  type ScanExpectation,
  type ScanPlan,
} from 'coppice/testing';
import { exactly } from './exactly.ts';

const orders: DeclaredTable = { schema: 'id INT', size: '1GB', rows: 5, buckets: { columns: ['id'], count: 4 } };
const twice: DeclaredFunction = { params: ['INT'], returns: 'INT', body: (n: number) => 2 * n };
const declaration: LakeDeclaration = { tables: { orders }, views: { v: 'SELECT 1' }, functions: { twice } };
// @ts-expect-error A table needs its schema.
declareLake({ tables: { orders: { partitionedBy: ['year'] } } });
// @ts-expect-error A function needs its body.
declareLake({ tables: {}, functions: { f: { params: [], returns: 'INT' } } });

const lake = declareLake(declaration);
exactly<typeof lake, DeclaredLake>();

const options: PlanOptions = { config: { 'spark.sql.adaptive.enabled': false }, now: new Date() };
const plan = lake.plan(sql`SELECT 1`, options);
exactly<typeof plan, PlannedQuery>();
exactly<typeof plan.text, string>();
exactly<ScanPlan['partitionFilters'], string[]>();
// @ts-expect-error The time is a Date.
lake.plan('SELECT 1', { now: '2024-01-01' });

declare const results: [PlannedQuery, ExplainResult, QueryResult<{ n: number }>];
results satisfies PlanWithScans[];
// @ts-expect-error A result must be awaited.
expectScan(Promise.resolve(results[1]), 'orders');

const scan = expectScan(plan, 'orders', { index: 0, anyJoin: true } satisfies ExpectScanOptions);
exactly<typeof scan, ScanExpectation>();
exactly<typeof scan.not, ScanAssertions>();
// @ts-expect-error There is no double negation.
scan.not.not;
// @ts-expect-error Each column is an argument.
scan.toPrune(['id']);
