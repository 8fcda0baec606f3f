import type { RecordBatch, Table } from 'apache-arrow';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { FrameRunner } from '../dataframe/plans/runner.ts';
import { DataFrameReader } from '../dataframe/reader.ts';
import type { Stored } from '../dataframe/row-types.ts';
import { dataFrame, rangeFrame, sqlFrame, tableFrame } from '../dataframe/sources.ts';
import type { Session } from '../session/session.ts';
import type { ValueOptions } from '../values/forms.ts';
import { checkedFunction, type FunctionBody, type FunctionOptions } from './register-function.ts';
import { CollectedResult, type QueryResult, type Row } from './result.ts';
import {
  arrowBatches,
  checkRunOptions,
  type ExplainOptions,
  type ExplainResult,
  explainWith,
  type QueryOptions,
  type RowOptions,
  type WriteOptions,
} from './running.ts';
import { Sql, unpackUnchecked } from './sql-tag.ts';
import { chooseValues } from './value-options.ts';
import { sourceOf, type WriteData } from './write.ts';
import { LAYOUT_OPTIONS, pathWriteOf, type WriteResult } from './write-options.ts';

/** A set of tables and settings. Any number of queries may run on it at once. */
export interface Connection extends AsyncDisposable {
  /** Runs one statement and collects its whole answer. */
  query<R = Row>(sql: string | Sql, options?: RowOptions): Promise<QueryResult<R>>;
  /** Runs one statement no faster than its batches are read. Leaving the loop stops it. */
  stream(sql: string | Sql, options?: QueryOptions): AsyncGenerator<RecordBatch, void, undefined>;
  /** Plans a query without reading its data. */
  explain(sql: string | Sql, options?: ExplainOptions): Promise<ExplainResult>;
  /** Writes rows to a folder as a Parquet table, in one commit. */
  write(data: WriteData, path: string | URL, options?: WriteOptions): Promise<WriteResult>;
  /** Makes a synchronous JavaScript function callable in this connection's SQL, in place of an earlier one of that name. */
  registerFunction<const Params extends readonly string[], CallOnNull extends boolean = false>(
    name: string,
    options: FunctionOptions<Params, CallOnNull>,
    body: FunctionBody<Params, CallOnNull>,
  ): void;
  /** A DataFrame of a table or a view. `R` is the caller's word for the type of its rows. */
  table<R = Row>(name: string): DataFrame<NoInfer<R>>;
  /** A DataFrame of a query, which does not run yet. */
  sql<R = Row>(sql: string | Sql, options?: Pick<QueryOptions, 'params'>): DataFrame<NoInfer<R>>;
  /** Makes DataFrames of files. */
  readonly read: DataFrameReader;
  /** The integers from `start` up to, but without, `end`. One argument is the end. */
  range(start: number | bigint, end?: number | bigint, step?: number | bigint): DataFrame<{ id: bigint }>;
  /** A DataFrame of a copy of the rows. With a schema such as `'id INT, day DATE'`, a row may also be an array. With names alone, it must. */
  createDataFrame<T extends object>(data: readonly T[]): DataFrame<Stored<T>>;
  createDataFrame<R = Row>(data: Table | readonly object[], schema?: string | readonly string[]): DataFrame<NoInfer<R>>;
  /** Cancels the queries that are still running, waits for cancelled writes to delete their files, and releases what a cluster holds for it. Results already returned stay usable. */
  close(): Promise<void>;
}

const QUERY_OPTIONS = ['params', 'signal', 'onProgress'];

export class SessionConnection implements Connection {
  readonly #session: Session;
  readonly #values: ValueOptions;
  readonly #frames: FrameRunner;

  constructor(session: Session, values: ValueOptions = {}) {
    this.#values = values;
    this.#frames = new FrameRunner(session, values);
    this.#session = session;
  }

  async query<R = Row>(sql: string | Sql, options: RowOptions = {}): Promise<QueryResult<R>> {
    checkRunOptions('query', options, [...QUERY_OPTIONS, 'values']);
    const values = chooseValues(options.values, this.#values);
    return CollectedResult.collect(await this.#session.run(...unpacked(sql, options)), values, options.signal);
  }

  async *stream(sql: string | Sql, options: QueryOptions = {}): AsyncGenerator<RecordBatch, void, undefined> {
    checkRunOptions('stream', options, QUERY_OPTIONS);
    yield* arrowBatches(await this.#session.run(...unpacked(sql, options)), options.signal);
  }

  async explain(sql: string | Sql, options: ExplainOptions = {}): Promise<ExplainResult> {
    checkRunOptions('explain', options, ['mode', 'analyze', ...QUERY_OPTIONS]);
    return explainWith(this.#session, ...unpacked(sql, options));
  }

  async write(data: WriteData, path: string | URL, options: WriteOptions = {}): Promise<WriteResult> {
    checkRunOptions('write', options, [...LAYOUT_OPTIONS, ...QUERY_OPTIONS]);
    const [source, runOptions] = data instanceof Sql ? unpacked(data, options) : [sourceOf(data), options];
    return this.#session.write(source, pathWriteOf(path, options), runOptions);
  }

  registerFunction(name: string, options: FunctionOptions, body: unknown): void {
    this.#session.register(checkedFunction(name, options, body));
  }

  table<R>(name: string): DataFrame<R> {
    return tableFrame(this.#frames, name);
  }

  sql<R>(sql: string | Sql, options: Pick<QueryOptions, 'params'> = {}): DataFrame<R> {
    checkRunOptions('sql', options, ['params']);
    return sqlFrame(this.#frames, sql, options.params);
  }

  get read(): DataFrameReader {
    return new DataFrameReader(this.#frames);
  }

  range(start: number | bigint, end?: number | bigint, step?: number | bigint): DataFrame<{ id: bigint }> {
    return rangeFrame(this.#frames, [start, end, step]);
  }

  createDataFrame<R>(data: Table | readonly object[], schema?: string | readonly string[]): DataFrame<R> {
    return dataFrame(this.#frames, data, schema);
  }

  async close(): Promise<void> {
    await this.#session.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function unpacked<Options extends QueryOptions>(sql: string | Sql, options: Options): [string, Options] {
  const { text, params, check } = unpackUnchecked('The SQL', sql, options.params);
  return [text, { ...options, params, check }];
}
