import { Configuration, CoppiceError, nameKey, suggestName, toCoppiceError } from '@coppice/core';
import { analyzePredicate, ColumnIds, classifyPredicate, type TableInfo } from '@coppice/planner';
import { bindParameters, type QueryParameters } from '../session/parameters.ts';
import { checkNames, checkOptions } from './arguments.ts';
import { type Sql, unpackSql } from './sql-tag.ts';
import { schemaOf } from './table-source.ts';

export interface ClassifyOptions {
  /** Every column, partition columns included, such as `'total DOUBLE, year INT'`. */
  readonly schema: string;
  readonly partitionedBy?: readonly string[];
  readonly params?: QueryParameters;
  /** Settings by name, such as the session time zone. */
  readonly config?: Readonly<Record<string, string | number | boolean>>;
}

export type FilterClassification = ReturnType<typeof classifyPredicate>;

/** Splits a WHERE clause as a scan of such a table would, with a reason for each part. It needs no lake and does no I/O. */
export function classifyFilters(predicate: string | Sql, options: ClassifyOptions): FilterClassification {
  checkOptions('classifyFilters', options, ['schema', 'partitionedBy', 'params', 'config']);
  checkNames('partitionedBy', options.partitionedBy);
  const { text, params } = unpackSql('The predicate', predicate, options.params);
  const table = declaredTable(options);
  const context = { settings: Configuration.of(options.config ?? {}).settings, ids: new ColumnIds() };
  const columns = table.columns.map(({ name, type }) => context.ids.newColumn(name, type));
  try {
    const bindings = { parameters: bindParameters(params), now: BigInt(Date.now()) * 1000n };
    return classifyPredicate(analyzePredicate(text, columns, { ...context, ...bindings }), table, columns, context);
  } catch (error) {
    throw toCoppiceError(error).withContext({ sql: text });
  }
}

function declaredTable({ schema, partitionedBy = [] }: ClassifyOptions): TableInfo {
  const columns = schemaOf('schema', schema);
  const names = columns.map((column) => column.name);
  const partitionColumns = partitionedBy.map((wanted) => {
    const name = names.find((each) => nameKey(each) === nameKey(wanted));
    if (name !== undefined) return name;
    throw new CoppiceError({
      code: 'COLUMN_NOT_DEFINED_IN_TABLE',
      message: `The partition column "${wanted}" is not in the schema.`,
      hint: suggestName(wanted, names, 'Add it with its type. Columns there'),
    });
  });
  return { key: '', name: 'table', format: 'parquet', location: '', columns, partitionColumns, estimatedBytes: 0 };
}
