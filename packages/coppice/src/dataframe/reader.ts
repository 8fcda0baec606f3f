import { nameKey, unsupported } from '@coppice/core';
import { checkString, invalidArgument } from '../api/arguments.ts';
import type { Row } from '../api/result.ts';
import { lakeDefinition, locationOf } from '../api/table-source.ts';
import type { Properties } from '../catalog/format.ts';
import { formatNamed } from '../tables/open-format.ts';
import { pathRelation } from '../tables/relation.ts';
import { checkOptionName } from '../writing/options.ts';
import type { DataFrame } from './dataframe.ts';
import { flagNamed, type OptionValue, optionNamed, withOptions } from './options.ts';
import type { FrameRunner } from './plans/runner.ts';
import { BUILT, identifier, tableSyntax, valueSyntax } from './plans/syntax.ts';
import { attachedFrame, relationFrame, tableFrame } from './sources.ts';

interface ReadRequest {
  readonly format: string;
  readonly schema?: string;
  readonly options: Properties;
}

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

  /** Each path is a folder, a file, a glob or a URL. Several are one table with `basePath`, and otherwise united by name. */
  load<R = Row>(...paths: readonly (string | URL)[]): DataFrame<NoInfer<R>> {
    if (paths.length === 0) throw invalidArgument('The paths to read', 'at least one', paths);
    const locations = paths.map((path) => locationOf('The path to read', path));
    const basePath = optionNamed(this.#request.options, 'basePath');
    // Read one by one, each would infer its own types for the partition columns.
    if (basePath !== undefined && paths.length > 1) return this.#frameOf(basePath, locations).as();
    const frames = locations.map((path) => this.#frameOf(path));
    return frames.reduce((all, frame) => all.unionByName(frame, { allowMissingColumns: true })).as();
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

  #frameOf(path: string, parts?: readonly string[]): DataFrame {
    const { format, schema, options } = this.#request;
    if (formatNamed(format)) return this.#formatFrame(path);
    if (format !== 'parquet') throw unsupported(`the format "${format}"`, BUILT);
    for (const name of Object.keys(options)) checkOptionName(name, BUILT, ['basePath', 'mergeSchema']);
    const basePath = optionNamed(options, 'basePath');
    const mergeSchema = flagNamed(options, 'mergeSchema');
    if (schema === undefined && basePath === undefined && mergeSchema === undefined)
      return relationFrame(this.#runner, tableSyntax([format, path].map(identifier)));
    const { kind, source } = lakeDefinition(path, { path, schema, basePath });
    const definition = { kind, source: { ...source, parts, mergeSchema } };
    const key = `declared:${JSON.stringify([path, parts, schema, basePath, mergeSchema])}`;
    return attachedFrame(this.#runner, { ...pathRelation(path), key, definition });
  }

  #formatFrame(path: string): DataFrame {
    const { format, schema, options } = this.#request;
    if (schema !== undefined) throw unsupported(`a schema for ${format}`, BUILT, "The table's records give it.");
    for (const name of Object.keys(options)) checkOptionName(name, BUILT, ['versionAsOf', 'timestampAsOf']);
    const clauses = (['version', 'timestamp'] as const).flatMap((kind) => {
      const text = optionNamed(options, `${kind}AsOf`);
      return text === undefined ? [] : { kind, value: valueSyntax(text) };
    });
    if (clauses.length > 1) throw invalidArgument('The options', 'versionAsOf or timestampAsOf, not both', options);
    return relationFrame(this.#runner, { ...tableSyntax([format, path].map(identifier)), asOf: clauses.at(0) });
  }

  #with(change: Partial<ReadRequest>): DataFrameReader {
    this.#request = { ...this.#request, ...change };
    return this;
  }
}
