import type { CallSyntax, Expression, Identifier, Located, NameSyntax, SortItem, WindowSyntax } from './expression.ts';
import type { FrameOperator } from './frame.ts';

export interface Query extends Located {
  readonly kind: 'query';
  readonly ctes: readonly CommonTable[];
  readonly recursive: boolean;
  readonly body: QueryBody;
  /** Every table named anywhere inside, except those that a WITH inside defines. */
  readonly tables: readonly TableName[];
}

export interface CommonTable {
  readonly alias: TableAlias;
  readonly query: Query;
}

export type QueryBody = Query | Select | SetOperation | Values | FromQuery | Arranged | Pipeline;

export interface Select extends Located {
  readonly kind: 'select';
  readonly list: SelectList;
  readonly from?: Relation;
  readonly where?: Expression;
  readonly groupBy?: GroupBy;
  readonly having?: Expression;
  readonly windows: readonly NamedWindow[];
}

export interface SelectList {
  readonly hints: readonly Hint[];
  readonly distinct: boolean;
  readonly items: readonly Expression[];
}

export interface Hint extends Located {
  readonly name: Identifier;
  readonly args: readonly Expression[];
}

export interface NamedWindow {
  readonly name: Identifier;
  readonly window: WindowSyntax;
}

/** `GROUP BY a, b WITH ROLLUP` is `GROUP BY ROLLUP (a, b)`. `GROUP BY ALL` is the name `all`, as it may be a column. */
export type GroupBy = readonly GroupingElement[];
export type GroupingElement = Expression | GroupingSets;

export interface GroupingSets extends Located {
  readonly kind: 'groupingSets';
  readonly form: 'ROLLUP' | 'CUBE' | 'GROUPING SETS';
  /** A `row` is a set of any size. */
  readonly elements: readonly GroupingElement[];
  /** Those of `GROUP BY a, b GROUPING SETS (...)`, which fix the bits of `grouping_id`. */
  readonly keys?: readonly GroupingElement[];
}

/** A run of one operator is one node, applied from the left. */
export interface SetOperation extends Located {
  readonly kind: 'setOperation';
  readonly operator: SetOperator;
  readonly inputs: readonly QueryBody[];
}

export interface SetOperator extends Located {
  readonly name: 'UNION' | 'INTERSECT' | 'EXCEPT';
  readonly all: boolean;
}

export interface Values extends Located {
  readonly kind: 'values';
  /** A `row`, or the value of a row with one column. */
  readonly rows: readonly Expression[];
}

/** `TABLE t`, `FROM t` with no SELECT, or VALUES with an alias. */
export interface FromQuery extends Located {
  readonly kind: 'from';
  readonly relation: Relation;
}

/** The clauses that order and cut a result. */
export interface Arrangement {
  readonly orderBy?: readonly SortItem[];
  readonly clusterBy?: readonly Expression[];
  readonly distributeBy?: readonly Expression[];
  readonly sortBy?: readonly SortItem[];
  readonly windows?: readonly NamedWindow[];
  readonly limit?: Expression;
  readonly offset?: Expression;
}

export interface Arranged extends Located {
  readonly kind: 'arranged';
  readonly input: QueryBody;
  readonly arrangement: Arrangement;
}

export interface Pipeline extends Located {
  readonly kind: 'pipeline';
  readonly input: QueryBody;
  readonly steps: readonly PipeStep[];
}

/** What follows `|>`. */
export type PipeStep = Located & (PipeOperator | FrameOperator);

export type PipeOperator =
  | { readonly kind: 'select'; readonly list: SelectList; readonly windows: readonly NamedWindow[] }
  | { readonly kind: 'extend'; readonly items: readonly Expression[] }
  | { readonly kind: 'set'; readonly assignments: readonly Assignment[] }
  | { readonly kind: 'drop'; readonly columns: readonly NameSyntax[] }
  | { readonly kind: 'as'; readonly alias: TableAlias }
  | { readonly kind: 'where'; readonly condition: Expression }
  | { readonly kind: 'aggregate'; readonly items: readonly Expression[]; readonly groupBy: GroupBy }
  | { readonly kind: 'arrange'; readonly arrangement: Arrangement }
  | { readonly kind: 'combine'; readonly operator: SetOperator; readonly other: QueryBody }
  | { readonly kind: 'extension'; readonly extension: Extension };

export interface Assignment {
  readonly column: NameSyntax;
  readonly value: Expression;
}

export type Relation = TableName | DerivedTable | FrameTable | TableFunction | AliasedRelation | ExtendedRelation;

/** A table, a CTE, or a format and a path. */
export interface TableName extends Located {
  readonly kind: 'table';
  readonly parts: readonly Identifier[];
  /** The key of a table that comes with the tree, and is not looked up by name. */
  readonly attachment?: string;
  /** The current one when a DataFrame was given this name, if no temporary table or view had it. */
  readonly database?: string;
  readonly asOf?: AsOf;
}

/** VERSION AS OF or TIMESTAMP AS OF. */
export interface AsOf {
  readonly kind: 'version' | 'timestamp';
  readonly value: Expression;
}

export interface DerivedTable extends Located {
  readonly kind: 'derived';
  readonly query: QueryBody;
}

/** A DataFrame as the side of a join. Unlike a subquery, it keeps the names of the tables inside it. */
export interface FrameTable extends Located {
  readonly kind: 'frame';
  readonly query: QueryBody;
}

export interface TableFunction extends Located {
  readonly kind: 'tableFunction';
  readonly call: CallSyntax;
}

export interface TableAlias extends Located {
  readonly name: Identifier;
  readonly columns?: readonly Identifier[];
}

export interface AliasedRelation extends Located {
  readonly kind: 'aliased';
  readonly input: Relation;
  readonly alias: TableAlias;
}

/** A relation and what follows it, applied from the left. */
export interface ExtendedRelation extends Located {
  readonly kind: 'extended';
  readonly input: Relation;
  readonly extensions: readonly Extension[];
}

export type Extension = Join | LateralView | Pivot | Unpivot | Sample;

export type JoinType = 'inner' | 'cross' | 'left' | 'right' | 'full' | 'semi' | 'anti';

/** A comma is an inner join with no condition. */
export interface Join extends Located {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly natural: boolean;
  readonly lateral: boolean;
  readonly right: Relation;
  readonly on?: Expression;
  readonly using?: readonly Identifier[];
}

export interface LateralView extends Located {
  readonly kind: 'lateralView';
  readonly outer: boolean;
  readonly call: CallSyntax;
  readonly name?: Identifier;
  readonly columns: readonly Identifier[];
}

export interface Pivot extends Located {
  readonly kind: 'pivot';
  readonly aggregates: readonly Expression[];
  /** Only a DataFrame can qualify one. */
  readonly columns: readonly (Identifier | NameSyntax)[];
  readonly values: readonly Expression[];
  /** What to group by. In SQL that is always the columns which the clause does not mention. */
  readonly keys?: readonly Expression[];
}

export interface Unpivot extends Located {
  readonly kind: 'unpivot';
  readonly includeNulls: boolean;
  readonly valueColumns: readonly Identifier[];
  readonly nameColumn: Identifier;
  /** Each a column or a row of columns, with or without an alias. */
  readonly sources: readonly Expression[];
  readonly alias?: TableAlias;
}

export interface Sample extends Located {
  readonly kind: 'sample';
  readonly unit: 'percent' | 'rows';
  readonly amount: Expression;
  readonly seed?: number;
}
