import { nameKey } from '@coppice/core';
import { checkString, invalidArgument } from '../api/arguments.ts';
import { type ActionOptions, checkRunOptions } from '../api/running.ts';
import { locationOf } from '../api/table-source.ts';
import { WRITE_MODES, type WriteResult } from '../api/write-options.ts';
import { type OptionValue, optionNamed, withOptions } from './options.ts';
import type { Lineage } from './plans/lineage.ts';
import { ACTION_OPTIONS, type FrameRunner } from './plans/runner.ts';
import { identifier } from './plans/syntax.ts';
import { discard, insertInto, saveAsTable, saveToPath, type Write } from './plans/writes.ts';

export type SaveMode = 'error' | 'errorifexists' | 'append' | 'overwrite' | 'ignore';

/** Says how a DataFrame is to be written, and then writes it in one commit. As in Spark, each setter changes it and returns it. */
export class DataFrameWriter {
  /** Replaced, never changed, so that a running write keeps what it began with. */
  #write: Write;

  /** @internal */
  constructor(runner: FrameRunner, lineage: Lineage) {
    this.#write = { runner, lineage, format: 'parquet', mode: 'error', options: {} };
  }

  /** What to do if the table exists. The default is `error`. */
  mode(mode: SaveMode): DataFrameWriter {
    const known = WRITE_MODES.find((each) => each === nameKey(String(mode)).replace(/^errorifexists$/, 'error'));
    if (!known) throw invalidArgument('mode', `one of ${WRITE_MODES.join(', ')}`, mode);
    return this.#with({ mode: known });
  }

  /** `parquet`, `delta` or `iceberg`, or `noop` to compute every row and keep none. */
  format(name: string): DataFrameWriter {
    checkString('The format', name);
    return this.#with({ format: nameKey(name) });
  }

  option(name: string, value: OptionValue): DataFrameWriter {
    return this.options({ [name]: value });
  }

  options(options: Readonly<Record<string, OptionValue>>): DataFrameWriter {
    return this.#with({ options: withOptions(this.#write.options, options) });
  }

  partitionBy(...columns: readonly string[]): DataFrameWriter {
    return this.#with({ partitionBy: names(columns) });
  }

  bucketBy(count: number, ...columns: readonly [string, ...string[]]): DataFrameWriter {
    if (!Number.isInteger(count)) throw invalidArgument('The number of buckets', 'an integer', count);
    if (columns.length === 0) throw invalidArgument('The columns of bucketBy', 'at least one', columns);
    return this.#with({ buckets: { count, columns: names(columns) } });
  }

  /** The order of rows within each bucket, or else within each partition. */
  sortBy(...columns: readonly string[]): DataFrameWriter {
    return this.#with({ sortBy: names(columns) });
  }

  parquet(path: string | URL, options?: ActionOptions): Promise<WriteResult> {
    return this.format('parquet').save(path, options);
  }

  /** The path may also be the option `path`, and `noop` needs none. */
  async save(path?: string | URL, options: ActionOptions = {}): Promise<WriteResult> {
    checkRunOptions('save', options, ACTION_OPTIONS);
    if (this.#write.format === 'noop') return discard(this.#write, options);
    const optionPath = optionNamed(this.#write.options, 'path');
    if (path !== undefined && optionPath !== undefined)
      throw invalidArgument('The option path', 'left out, as save has one', optionPath);
    return saveToPath(this.#write, locationOf('The path to write to', path ?? optionPath), options);
  }

  /** Creates a table in the catalog. With `append`, it adds to one that exists, matching columns by name. */
  async saveAsTable(name: string, options: ActionOptions = {}): Promise<WriteResult> {
    checkRunOptions('saveAsTable', options, ACTION_OPTIONS);
    return saveAsTable(this.#write, name, options);
  }

  /** Adds to a table, or with `overwrite` replaces its rows, matching columns by position. */
  async insertInto(name: string, options: ActionOptions = {}): Promise<WriteResult> {
    checkRunOptions('insertInto', options, ACTION_OPTIONS);
    return insertInto(this.#write, name, options);
  }

  #with(change: Partial<Write>): DataFrameWriter {
    this.#write = { ...this.#write, ...change };
    return this;
  }
}

function names(columns: readonly string[]): string[] {
  return columns.flat().map((name) => identifier(name).text);
}
