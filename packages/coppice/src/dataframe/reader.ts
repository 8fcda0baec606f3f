import { nameKey, unsupported } from '@coppice/core';
import { checkString, invalidArgument } from '../api/arguments.ts';
import type { Row } from '../api/result.ts';
import { locationOf, READABLE } from '../api/table-source.ts';
import type { DataFrame } from './dataframe.ts';
import { filesFrame, type ReadRequest } from './files.ts';
import { type OptionValue, withOptions } from './options.ts';
import type { FrameRunner } from './plans/runner.ts';
import { BUILT } from './plans/syntax.ts';
import { tableFrame } from './sources.ts';

/** Makes a DataFrame of files. As in Spark, each setter changes it and returns it, which leaves the DataFrames it made as they are. */
export class DataFrameReader {
  readonly #runner: FrameRunner;
  #request: ReadRequest = { format: 'parquet', options: {} };

  /** @internal */
  constructor(runner: FrameRunner) {
    this.#runner = runner;
  }

  format(name: string): DataFrameReader {
    checkString('The format', name);
    return this.#with({ format: nameKey(name) });
  }

  /** Such as `'id BIGINT, year INT'`. With it, no file is opened to learn the columns. */
  schema(columns: string): DataFrameReader {
    return this.#with({ schema: columns });
  }

  option(name: string, value: OptionValue): DataFrameReader {
    return this.options({ [name]: value });
  }

  options(options: Readonly<Record<string, OptionValue>>): DataFrameReader {
    return this.#with({ options: withOptions(this.#request.options, options) });
  }

  /** Each path is a folder, a file, a glob or a URL. Several are one table. */
  load<R = Row>(...paths: readonly (string | URL)[]): DataFrame<NoInfer<R>> {
    if (paths.length === 0) throw invalidArgument('The paths to read', 'at least one', paths);
    const locations = paths.map((path) => locationOf('The path to read', path, READABLE));
    return filesFrame(this.#runner, this.#request, locations).as();
  }

  parquet<R = Row>(...paths: readonly (string | URL)[]): DataFrame<NoInfer<R>> {
    return this.format('parquet').load<R>(...paths);
  }

  table<R = Row>(name: string): DataFrame<NoInfer<R>> {
    const { schema, options } = this.#request;
    if (schema !== undefined || Object.keys(options).length > 0)
      throw unsupported(
        'a schema or options for a named table',
        BUILT,
        'For a past version, use VERSION AS OF in db.sql.',
      );
    return tableFrame(this.#runner, name);
  }

  #with(change: Partial<ReadRequest>): DataFrameReader {
    this.#request = { ...this.#request, ...change };
    return this;
  }
}
