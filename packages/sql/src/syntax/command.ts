import type { DataType } from '@coppice/core';
import type { Expression, Identifier, Located, NameSyntax } from './expression.ts';
import type { Query, TableName } from './query.ts';

/** A statement that writes data, or reads or changes the catalog. */
export type Command =
  | CreateTable
  | CreateView
  | CreateDatabase
  | Insert
  | InsertDirectory
  | DropRelation
  | DropDatabase
  | DropPartitions
  | Use
  | ShowDatabases
  | ShowRelations
  | ShowPartitions
  | ShowColumns
  | ShowFunctions
  | DescribeFunction
  | DescribeTable
  | DescribeHistory
  | DescribeQuery
  | DescribeDatabase
  | Refresh
  | AnalyzeTable
  | Optimize;

/** What CREATE does when the name is taken: the plain form, IF NOT EXISTS, and OR REPLACE. */
export type OnConflict = 'fail' | 'ignore' | 'replace';

export interface ColumnDefinition {
  readonly name: Identifier;
  /** Absent where the entry only names a column, as in `PARTITIONED BY (year)`. */
  readonly type?: DataType;
  /** Where PARTITIONED BY has a call, such as `bucket(16, id)`: its numbers and dotted names. */
  readonly transformArgs?: readonly string[];
  /** The `n` of `VARCHAR(n)`, or of `CHAR(n)`, which is padded. */
  readonly length?: { readonly limit: number; readonly padded: boolean };
  readonly notNull: boolean;
  readonly comment?: string;
}

export interface Property extends Located {
  readonly key: string;
  readonly value: string;
}

export interface BucketClause extends Located {
  readonly columns: readonly Identifier[];
  readonly sortedBy: readonly Identifier[];
  readonly count: number;
}

/** The clauses after the name and columns of a CREATE, which may come in any order. */
export interface CreateClauses {
  readonly format?: Identifier;
  readonly options?: readonly Property[];
  readonly properties?: readonly Property[];
  readonly partitionedBy?: readonly ColumnDefinition[];
  readonly buckets?: BucketClause;
  readonly location?: string;
  readonly comment?: string;
}

export interface CreateTable extends Located, CreateClauses {
  readonly kind: 'createTable';
  readonly name: TableName;
  readonly onConflict: OnConflict;
  readonly columns: readonly ColumnDefinition[];
  readonly query?: Query;
  /** Lets the query's rows replace files that are at the table's path. Only a DataFrame asks for it. */
  readonly overwritesFiles?: boolean;
}

/** It has a query, or else is a temporary view of files, with a format and a `path` option. */
export interface CreateView extends Located, CreateClauses {
  readonly kind: 'createView';
  readonly name: TableName;
  readonly onConflict: OnConflict;
  readonly temporary: boolean;
  readonly columns: readonly ColumnDefinition[];
  readonly definition?: { readonly query: Query; readonly sql: string };
}

export interface CreateDatabase extends Located {
  readonly kind: 'createDatabase';
  readonly name: NameSyntax;
  readonly onConflict: OnConflict;
  readonly comment?: string;
}

/** An entry of `PARTITION (a = 1, b)`. One without a value is dynamic. */
export interface PartitionValue {
  readonly column: Identifier;
  readonly value?: Expression;
}

export interface Insert extends Located {
  readonly kind: 'insert';
  readonly table: TableName;
  readonly overwrite: boolean;
  readonly partition: readonly PartitionValue[];
  /** Leaves a static partition alone if it has files. */
  readonly ifNotExists: boolean;
  readonly columns?: readonly Identifier[];
  readonly byName: boolean;
  /** Refuses to leave a column of plain Parquet NULL, as BY NAME would. Only a DataFrame asks for it. */
  readonly needsAllColumns?: boolean;
  readonly query: Query;
}

export interface InsertDirectory extends Located, CreateClauses {
  readonly kind: 'insertDirectory';
  readonly query: Query;
}

export interface DropRelation extends Located {
  readonly kind: 'dropTable' | 'dropView';
  readonly name: TableName;
  readonly ifExists: boolean;
}

export interface DropDatabase extends Located {
  readonly kind: 'dropDatabase';
  readonly name: NameSyntax;
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

export interface DropPartitions extends Located {
  readonly kind: 'dropPartitions';
  readonly table: TableName;
  readonly ifExists: boolean;
  readonly partitions: readonly (readonly PartitionValue[])[];
}

export interface Use extends Located {
  readonly kind: 'use';
  readonly name: NameSyntax;
}

export interface ShowDatabases extends Located {
  readonly kind: 'showDatabases';
  /** A catalog, or a namespace in one. */
  readonly parent?: NameSyntax;
  readonly pattern?: string;
}

export interface ShowFunctions extends Located {
  readonly kind: 'showFunctions';
  readonly pattern?: string;
}

export interface DescribeFunction extends Located {
  readonly kind: 'describeFunction';
  readonly name: Identifier;
}

export interface ShowRelations extends Located {
  readonly kind: 'showTables' | 'showViews';
  readonly database?: NameSyntax;
  readonly pattern?: string;
}

export interface ShowPartitions extends Located {
  readonly kind: 'showPartitions';
  readonly table: TableName;
  readonly partition: readonly PartitionValue[];
}

export interface ShowColumns extends Located {
  readonly kind: 'showColumns';
  readonly table: TableName;
}

export interface DescribeHistory extends Located {
  readonly kind: 'describeHistory';
  readonly table: TableName;
  readonly limit?: number;
}

export interface DescribeTable extends Located {
  readonly kind: 'describeTable';
  readonly table: TableName;
  readonly extended: boolean;
  readonly column?: Identifier;
}

export interface DescribeQuery extends Located {
  readonly kind: 'describeQuery';
  readonly query: Query;
}

export interface DescribeDatabase extends Located {
  readonly kind: 'describeDatabase';
  readonly name: NameSyntax;
}

/** REFRESH TABLE, and also MSCK REPAIR TABLE and RECOVER PARTITIONS, as no list of partitions is stored. */
export interface Refresh extends Located {
  readonly kind: 'refresh';
  readonly table: TableName;
}

export interface AnalyzeTable extends Located {
  readonly kind: 'analyzeTable';
  readonly table: TableName;
  readonly noScan: boolean;
  readonly columns: readonly Identifier[] | 'all';
}

export interface Optimize extends Located {
  readonly kind: 'optimize';
  readonly table: TableName;
  readonly where?: Expression;
  readonly zorderBy: readonly Identifier[];
}
