import type { Table } from 'apache-arrow';
import {
  type CatalogOptions,
  type ClassifyOptions,
  type Column,
  type Connection,
  type ConnectOptions,
  CoppiceError,
  classifyFilters,
  connect,
  type ExplainMode,
  type ExplainOptions,
  type ExplainResult,
  type FilterClassification,
  type FunctionBody,
  type FunctionOptions,
  type JsonValue,
  type ParquetSource,
  type Placement,
  type Progress,
  type QueryOptions,
  type QueryParameters,
  type QueryResult,
  type QueryResultJson,
  type RequestOptions,
  type Row,
  type RowOptions,
  type S3Credentials,
  type S3Options,
  type ScanMetrics,
  type ScanReport,
  type SourcePosition,
  type Sql,
  type SqlValue,
  sql,
  type TableSource,
  type ValueOptions,
  type WriteData,
  type WriteOptions,
  type WriteResult,
} from 'coppice';
import { exactly } from './exactly.ts';

const db = await connect({
  tables: { a: './a', b: [{ id: 1 }] },
  values: { bigint: 'number' },
} satisfies ConnectOptions);
exactly<typeof db, Connection>();
// @ts-expect-error
({ table: {} }) satisfies ConnectOptions;
exactly<TableSource, string | URL | ParquetSource | Table | readonly object[]>();
// @ts-expect-error
({ schema: 'id INT' }) satisfies ParquetSource;

exactly<ConnectOptions['s3' | 'requests'], S3Options | RequestOptions | undefined>();
const keys = { accessKeyId: 'a', secretAccessKey: 'b', expiration: new Date() } satisfies S3Credentials;
[{ credentials: keys }, { credentials: async () => keys }, { credentials: 'anonymous' }] satisfies S3Options[];
// @ts-expect-error
({ credentials: { accessKeyId: 'a' } }) satisfies S3Options;
const oauth = { clientId: 'a', clientSecret: 'b', tokenUrl: new URL('http://localhost/token') };
[
  { url: 'http://localhost', token: 't', warehouse: 'w' },
  { url: new URL('http://localhost'), oauth },
] satisfies CatalogOptions[];
exactly<ConnectOptions['catalogs'], Readonly<Record<string, CatalogOptions>> | undefined>();
// @ts-expect-error
({ token: 't' }) satisfies CatalogOptions;
exactly<keyof RequestOptions, 'timeoutMs' | 'retries'>();
exactly<keyof NonNullable<ScanMetrics['requests']>, 'list' | 'get' | 'head' | 'retries' | 'bytes'>();

const query = sql`SELECT ${sql.id('a')} FROM t WHERE b IN (${sql.list([1])})`;
exactly<typeof query, Sql>();
// @ts-expect-error
({ text: '', params: [] }) satisfies Sql;
// @ts-expect-error
sql('SELECT 1');

const typed = await db.query<{ id: bigint }>(query);
const plain = await db.query('SELECT 1');
const [typedRows, plainRows, restated] = [typed.rows(), plain.rows(), plain.rows<{ a: 1 }>()];
exactly<typeof plain, QueryResult>();
exactly<[typeof typedRows, typeof plainRows, typeof restated], [{ id: bigint }[], Row[], { a: 1 }[]]>();
exactly<Row, Record<string, SqlValue>>();
[null, 1n, new Date(), new Map([['a', { b: [1] }]])] satisfies SqlValue;
// @ts-expect-error
undefined satisfies SqlValue;
// @ts-expect-error
1n satisfies JsonValue;
exactly<Column, { readonly name: string; readonly type: string }>();
exactly<QueryResultJson['rows'], Record<string, JsonValue>[]>();
exactly<ScanReport['metrics'], ScanMetrics>();
exactly<ScanMetrics['filesRead' | 'directoriesPruned'], number>();

exactly<keyof QueryOptions, 'params' | 'signal' | 'onProgress'>();
exactly<QueryParameters, readonly unknown[] | object>();
interface Named {
  year: number;
}
[[1], { year: 1 } as Named] satisfies QueryParameters[];
// @ts-expect-error A lone value is no list.
2024 satisfies QueryParameters;
exactly<Progress['done'], number>();
exactly<RowOptions['values'], ValueOptions | undefined>();
// @ts-expect-error
({ decimal: 'bigint' }) satisfies ValueOptions;

exactly<ExplainMode, 'simple' | 'formatted' | 'extended' | 'json'>();
exactly<ExplainResult['placement'], Placement | undefined>();
exactly<Placement['where'], 'local' | 'remote'>();
exactly<ConnectOptions['remote'], string | undefined>();
exactly<ConnectOptions['offloadAbove'], string | number | undefined>();
exactly<ExplainOptions['mode'], ExplainMode | undefined>();
exactly<ExplainResult['scans'], readonly ScanReport[]>();

exactly<WriteData, string | Sql | Table | readonly object[]>();
// @ts-expect-error
({ mode: 'replace' }) satisfies WriteOptions;
exactly<WriteResult['rows' | 'files' | 'bytes'], number>();

const classified = classifyFilters(query, { schema: 'a INT' });
exactly<typeof classified, FilterClassification>();
classified.partitionFilters satisfies readonly string[];
// @ts-expect-error
({ partitionedBy: ['a'] }) satisfies ClassifyOptions;

exactly<Parameters<FunctionBody<['INT', 'STRING'], false>>, [number, string]>();
// @ts-expect-error
({ params: ['INT'] }) satisfies FunctionOptions<['INT'], false>;

const error = new CoppiceError({ code: 'CODE', message: 'Text.' });
exactly<typeof error.position, SourcePosition | undefined>();
exactly<SourcePosition, { readonly line: number; readonly column: number }>();
