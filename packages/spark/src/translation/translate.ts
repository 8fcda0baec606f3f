import type { Expr } from '@coppice/core';
import type { Plan } from '@coppice/planner';
import type { Read, Relation } from '../protocol/messages.ts';
import { PlanWriter, type TableReads } from './plans.ts';
import { Sources } from './sources.ts';
import { castText, quoted } from './spelling.ts';

/** The last step of a statement. */
export interface Delivery {
  /** Each name, and its value over the plan's columns. */
  readonly columns: readonly (readonly [string, Expr])[];
  /** Deals the rows into tasks of an even size, keeping together those that agree in these of `columns`. */
  readonly rebalanceBy?: readonly string[];
  /** The order of each task's rows. */
  readonly sortBy?: readonly string[];
}

let relations = 0;

/** All that a cluster needs to compute a plan. It throws what `cannotRunRemotely` gives for what only we can do. */
export function translate(plan: Plan, { columns, rebalanceBy, sortBy = [] }: Delivery, reads: TableReads): Relation {
  const writer = new PlanWriter(reads);
  const { expressions, sources } = writer;
  const items = columns.map(([name, expr]) => `${castText(expressions.text(expr), expr.type)} AS ${quoted(name)}`);
  const hint = rebalanceBy ? `/*+ REBALANCE${rebalanceBy.length > 0 ? `(${rebalanceBy.map(quoted)})` : ''} */ ` : '';
  const select = `SELECT ${hint}${items.join(', ') || 'true'} ${writer.from(plan)}`;
  const text = sortBy.length > 0 ? `SELECT * FROM (${select}) SORT BY ${sortBy.map(quoted)}` : select;
  // By this id the server remembers its analysis, so that explaining and then running lists the files once.
  return {
    common: { planId: relations++ },
    ...sources.around(writer.withCommonTables(text), expressions.parameters.values),
  };
}

/** Its answer has only a table's columns. */
export function noRowsOf(read: Read): Relation {
  const sources = new Sources();
  return sources.around(`SELECT * FROM ${sources.read(read)} LIMIT 0`, {});
}
