import type { RecordBatch } from 'apache-arrow';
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
import { Sql, unpackSql } from './sql-tag.ts';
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
  /** Cancels the queries that are still running. Results already returned stay usable. */
  close(): Promise<void>;
}

const QUERY_OPTIONS = ['params', 'signal', 'onProgress'];

export class SessionConnection implements Connection {
  readonly #session: Session;
  readonly #values: ValueOptions;

  constructor(session: Session, values: ValueOptions = {}) {
    this.#values = values;
    this.#session = session;
  }

  async query<R = Row>(sql: string | Sql, options: RowOptions = {}): Promise<QueryResult<R>> {
    checkRunOptions('query', options, [...QUERY_OPTIONS, 'values']);
    const values = chooseValues(options.values, this.#values);
    return CollectedResult.collect(await this.#session.run(...unpacked(sql, options)), values);
  }

  async *stream(sql: string | Sql, options: QueryOptions = {}): AsyncGenerator<RecordBatch, void, undefined> {
    checkRunOptions('stream', options, QUERY_OPTIONS);
    yield* arrowBatches(await this.#session.run(...unpacked(sql, options)));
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

  async close(): Promise<void> {
    this.#session.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function unpacked<Options extends QueryOptions>(sql: string | Sql, options: Options): [string, Options] {
  const { text, params } = unpackSql('The SQL', sql, options.params);
  return [text, { ...options, params }];
}
