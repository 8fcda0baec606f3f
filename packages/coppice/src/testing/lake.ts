import { types } from 'node:util';
import {
  atOnce,
  Configuration,
  CoppiceError,
  type Primitive,
  type Steps,
  suggestName,
  toCoppiceError,
} from '@coppice/core';
import {
  type AnalysisContext,
  analyzeInSteps,
  ColumnIds,
  describeScans,
  type Plan,
  planQuery,
  scanUsage,
  stablePlanText,
  type TableInfo,
  type TableReference,
} from '@coppice/planner';
import { parseStatement, type Query } from '@coppice/sql';
import { checkOptions, checkString, invalidArgument } from '../api/arguments.ts';
import { checkedFunction, type FunctionOptions } from '../api/register-function.ts';
import { type Sql, unpackSql } from '../api/sql-tag.ts';
import { embeddedQuery } from '../session/embedded-query.ts';
import { bindParameters, type QueryParameters } from '../session/parameters.ts';
import { microsOf } from '../values/dates.ts';
import { isRecord } from '../values/infer.ts';
import { type DeclaredTable, tableInfoOf } from './declared-table.ts';
import { type PlanWithScans, rememberScan, tableKey } from './scans.ts';

type Config = Readonly<Record<string, string | number | boolean>>;

/** What `registerFunction` takes. The body is needed because a call on constants is computed while planning. */
export interface DeclaredFunction extends FunctionOptions {
  readonly body: (...args: never[]) => unknown;
}

export interface LakeDeclaration {
  /** By name, such as `orders` or `shop.orders`, or by the path that queries give to `parquet`. */
  readonly tables: Readonly<Record<string, DeclaredTable>>;
  /** The query of each view, which may read the tables and the views before it. */
  readonly views?: Readonly<Record<string, string>>;
  /** By name. */
  readonly functions?: Readonly<Record<string, DeclaredFunction>>;
  /** Settings by name, as `SET` takes them. */
  readonly config?: Config;
}

export interface PlanOptions {
  readonly params?: QueryParameters;
  /** Settings for this query, over those of the lake. */
  readonly config?: Config;
  /** What `current_date` and `now()` see. The default is the start of the year 2000, so that plans stay the same. */
  readonly now?: Date;
}

export interface PlannedQuery extends PlanWithScans {
  /** The plan as EXPLAIN prints it, without column ids, and with each table's name for its location. */
  readonly text: string;
}

/** Tables that have a schema and no files. */
export interface DeclaredLake {
  /** Plans a query as a connection would, at once and with no I/O. */
  plan(sql: string | Sql, options?: PlanOptions): PlannedQuery;
}

const DEFAULT_NOW = Date.UTC(2000, 0, 1);

export function declareLake(declaration: LakeDeclaration): DeclaredLake {
  checkOptions('declareLake', declaration, ['tables', 'views', 'functions', 'config']);
  return new Lake(declaration);
}

type Bindings = Omit<AnalysisContext, 'table'>;

class Lake implements DeclaredLake {
  readonly #relations = new Map<string, TableInfo | { readonly name: string; readonly sql: string }>();
  readonly #functions = new Map<string, Primitive>();
  readonly #config: Config;

  constructor({ tables, views = {}, functions = {}, config = {} }: LakeDeclaration) {
    checkRecord('tables', tables, "{ orders: { schema: 'id INT' } }");
    checkRecord('views', views, "{ recent: 'SELECT ...' }");
    checkRecord('config', config, CONFIG_EXAMPLE);
    checkRecord('functions', functions, `{ twice: ${FUNCTION_EXAMPLE} }`);
    this.#config = config;
    for (const [name, declared] of Object.entries(functions)) {
      checkRecord(`The function "${name}"`, declared, FUNCTION_EXAMPLE);
      const { body, ...options } = declared;
      const entry = checkedFunction(name, options, body);
      this.#functions.set(entry.name, entry);
    }
    const bindings = this.#bindings({});
    for (const [name, table] of Object.entries(tables))
      this.#relations.set(this.#newKey(name), tableInfoOf(name, table));
    for (const [name, sql] of Object.entries(views)) {
      checkString(`The view "${name}"`, sql);
      // Checked before it is known, so that no view can reach itself.
      pointingInto(sql, () => atOnce(this.#analyze(queryIn(sql), bindings)));
      this.#relations.set(this.#newKey(name), { name, sql });
    }
  }

  plan(source: string | Sql, options: PlanOptions = {}): PlannedQuery {
    checkOptions('plan', options, ['params', 'config', 'now']);
    const { text: sql, params } = unpackSql('The SQL', source, options.params);
    const bindings = this.#bindings({ ...options, params });
    const plan = pointingInto(sql, () => atOnce(planQuery(atOnce(this.#analyze(queryIn(sql), bindings)), bindings)));
    const scans = describeScans(plan).map(({ id, ...report }) => {
      rememberScan(report, { usage: () => scanUsage(plan, id) });
      return report;
    });
    return { text: stablePlanText(plan), scans };
  }

  #bindings({ params, config = {}, now = new Date(DEFAULT_NOW) }: PlanOptions): Bindings {
    checkRecord('config', config, CONFIG_EXAMPLE);
    if (!types.isDate(now) || Number.isNaN(now.getTime())) throw invalidArgument('now', 'a valid Date', now);
    return {
      settings: Configuration.of({ ...this.#config, ...config }).settings,
      functions: this.#functions,
      ids: new ColumnIds(),
      parameters: bindParameters(params),
      now: microsOf(now),
    };
  }

  #analyze(query: Query, bindings: Bindings): Steps<Plan> {
    const table = (reference: TableReference): TableInfo | Steps<Plan> => {
      const written = reference.kind === 'name' ? reference.parts.join('.') : reference.path;
      const relation = this.#relations.get(tableKey(written));
      if (relation === undefined) throw this.#notDeclared(written, reference);
      return 'sql' in relation
        ? this.#analyze(atOnce(embeddedQuery(relation.sql, reference.span)), bindings)
        : relation;
    };
    return analyzeInSteps(query, { ...bindings, table });
  }

  #newKey(name: string): string {
    const clash = this.#relations.get(tableKey(name));
    if (clash === undefined) return tableKey(name);
    throw new CoppiceError({
      code: 'TABLE_OR_VIEW_ALREADY_EXISTS',
      message: `"${clash.name}" and "${name}" name the same table.`,
      hint: 'Table names ignore letter case. Rename one.',
    });
  }

  #notDeclared(name: string, { span }: TableReference): CoppiceError {
    const known = [...this.#relations.values()].map((relation) => relation.name);
    return new CoppiceError({
      code: 'TABLE_OR_VIEW_NOT_FOUND',
      message: `There is no table named "${name}".`,
      span,
      hint: known.length > 0 ? suggestName(name, known, 'Declared so far') : 'Add it to the tables of declareLake.',
    });
  }
}

const FUNCTION_EXAMPLE = "{ params: ['INT'], returns: 'INT', body: (n) => 2 * n }";
const CONFIG_EXAMPLE = "{ 'spark.sql.session.timeZone': 'UTC' }";

function checkRecord(name: string, value: unknown, example: string): void {
  if (!isRecord(value)) throw invalidArgument(name, `an object such as ${example}`, value);
}

function queryIn(sql: string): Query {
  const statement = parseStatement(sql);
  if (statement.kind === 'query') return statement.query;
  throw new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: 'A declared lake plans only queries.',
    span: statement.span,
    hint: 'Give the SELECT alone. Tables, views and settings are options of declareLake.',
  });
}

function pointingInto<T>(sql: string, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    throw toCoppiceError(error).withContext({ sql });
  }
}
