import type { ParameterSyntax } from '../syntax/expression.ts';
import type { TableName } from '../syntax/query.ts';

interface TableLink {
  readonly table: TableName;
  /** Of this table and those before it. */
  readonly count: number;
  readonly earlier: TableLink | undefined;
}

/** The parameters met so far, and the tables that no WITH has claimed. Immutable, so that a parse can return to it. */
export class Mentions {
  static readonly NONE: Mentions = new Mentions(undefined, undefined, 0);

  readonly firstParameter: ParameterSyntax | undefined;
  readonly parameterCount: number;
  readonly #lastTable: TableLink | undefined;

  private constructor(lastTable: TableLink | undefined, first: ParameterSyntax | undefined, parameterCount: number) {
    this.#lastTable = lastTable;
    this.firstParameter = first;
    this.parameterCount = parameterCount;
  }

  get tableCount(): number {
    return this.#lastTable?.count ?? 0;
  }

  withParameter(parameter: ParameterSyntax): Mentions {
    return new Mentions(this.#lastTable, this.firstParameter ?? parameter, this.parameterCount + 1);
  }

  withTable(table: TableName): Mentions {
    const link = { table, count: this.tableCount + 1, earlier: this.#lastTable };
    return new Mentions(link, this.firstParameter, this.parameterCount);
  }

  tablesFrom(first: number): TableName[] {
    const tables: TableName[] = [];
    for (let link = this.#lastTable; link && link.count > first; link = link.earlier) tables.push(link.table);
    return tables.reverse();
  }

  /** Of the tables from `first` on, only those that `keeps` accepts. */
  keepingTables(first: number, keeps: (table: TableName) => boolean): Mentions {
    let link = this.#lastTable;
    while (link && link.count > first) link = link.earlier;
    return this.tablesFrom(first)
      .filter(keeps)
      .reduce((kept, table) => kept.withTable(table), new Mentions(link, this.firstParameter, this.parameterCount));
  }
}
