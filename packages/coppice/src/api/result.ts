import { atOnce, type Batch, type Field, typeName } from '@coppice/core';
import { toArrowTable } from '@coppice/core/arrow';
import { gatherResult } from '@coppice/executor';
import type { Table } from 'apache-arrow';
import type { Outcome, ScanReport } from '../session/outcome.ts';
import { JSON_FORM, type JsonValue, type SqlValue } from '../values/convert.ts';
import { formFor, type ValueOptions } from '../values/forms.ts';
import { recordMaker } from '../values/rows.ts';

export interface Column {
  readonly name: string;
  /** Spark's name for the type, such as `decimal(9,2)`. */
  readonly type: string;
}

export function columnsOf(fields: readonly Field[]): Column[] {
  return fields.map(({ name, type }) => ({ name, type: typeName(type) }));
}

export type Row = Record<string, SqlValue>;

/** What `JSON.stringify` makes of a result. */
export interface QueryResultJson {
  readonly columns: readonly Column[];
  readonly rows: Record<string, JsonValue>[];
  readonly warnings: readonly string[];
  readonly scans: readonly ScanReport[];
}

/** A statement's whole answer. It stays usable after its connection is closed. */
export interface QueryResult<R = Row> {
  readonly columns: readonly Column[];
  /** The rows in Arrow's form, which is exact for every type. */
  readonly table: Table;
  readonly warnings: readonly string[];
  /** One entry for each scan of Parquet files. */
  readonly scans: readonly ScanReport[];
  /** The rows as plain objects, with the values in the forms that the option `values` chose. */
  rows<T = R>(): T[];
  toJSON(): QueryResultJson;
}

/** Holds vectors, and converts them only to the forms that are asked for. */
export class CollectedResult<R> implements QueryResult<R> {
  readonly columns: readonly Column[];
  readonly warnings: readonly string[];
  readonly scans: readonly ScanReport[];
  readonly #fields: readonly Field[];
  readonly #batches: readonly Batch[];
  readonly #values: ValueOptions;
  #table: Table | undefined;

  static async collect<R>(
    outcome: Outcome,
    values: ValueOptions,
    signal: AbortSignal | undefined,
  ): Promise<QueryResult<R>> {
    return new CollectedResult(outcome, await gatherResult(outcome.batches, signal), values);
  }

  private constructor(outcome: Outcome, batches: readonly Batch[], values: ValueOptions) {
    this.columns = columnsOf(outcome.fields);
    this.warnings = outcome.warnings();
    this.scans = outcome.scans();
    this.#fields = outcome.fields;
    // They stay for `rows`, so the table must not share their arrays.
    this.#batches = batches.map((batch) => ({ ...batch, isOwned: false }));
    this.#values = values;
  }

  get table(): Table {
    this.#table ??= atOnce(toArrowTable(this.#fields, this.#batches));
    return this.#table;
  }

  rows<T = R>(): T[] {
    return atOnce(recordMaker(this.#fields, formFor(this.#values))(this.#batches)) as T[];
  }

  toJSON(): QueryResultJson {
    const { columns, warnings, scans } = this;
    return { columns, rows: atOnce(recordMaker(this.#fields, JSON_FORM)(this.#batches)), warnings, scans };
  }
}
