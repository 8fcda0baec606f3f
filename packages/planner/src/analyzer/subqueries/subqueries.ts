import { type ColumnRef, columnsOf, conjunctsOf, type Expr, noSteps, type Steps } from '@coppice/core';
import { filterBy, idsOf } from '../../logical/build.ts';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { splitBy } from '../../logical/predicates.ts';
import { outerReferences, substituteInPlan } from '../../logical/references.ts';
import type { QueryContext } from '../context.ts';
import type { Environment, SubqueryBinder, SubqueryForm } from '../expressions/environment.ts';
import { checkPlanSize } from '../limits.ts';
import { wording } from '../wording.ts';
import { joinFilter, joinValue } from './joining.ts';
import { bindSubquery, type Subquery } from './subquery.ts';

/** The subqueries of some clauses. Binding one gives a column, and the clause later has the join for it added. */
export class Subqueries implements SubqueryBinder {
  readonly #context: QueryContext;
  /** By the id of the column, which is greater than those of all that the subquery reads. */
  readonly #subqueries = new Map<number, Subquery>();
  readonly #columns = new Map<SubqueryForm, ColumnRef>();

  constructor(context: QueryContext) {
    this.#context = context;
  }

  *bind(syntax: SubqueryForm, environment: Environment): Steps<ColumnRef> {
    const subquery = yield* bindSubquery(syntax, environment, this.#context);
    this.#subqueries.set(subquery.column.id, subquery);
    this.#columns.set(syntax, subquery.column);
    return subquery.column;
  }

  /** Takes a subquery that is written like an earlier one to be that one, as a key of GROUP BY repeats an item. */
  reusing(): SubqueryBinder {
    const earlier = new Map([...this.#columns].map(([syntax, column]) => [wording(syntax), column]));
    return {
      bind: (syntax, environment) => {
        const column = earlier.get(wording(syntax));
        return column ? noSteps(column) : this.bind(syntax, environment);
      },
      outerNames: (syntax) => this.outerNames(syntax),
      columnsBehind: (exprs) => this.columnsBehind(exprs),
    };
  }

  outerNames(syntax: SubqueryForm): string[] {
    const column = this.#columns.get(syntax);
    const subquery = column && this.#subqueries.get(column.id);
    return subquery?.references.map(({ name }) => name) ?? [];
  }

  columnsBehind(exprs: readonly Expr[]): ColumnRef[] {
    return columnsOf([...exprs, ...this.readBy(exprs).flatMap(inputsOf)]).filter(({ id }) => !this.#subqueries.has(id));
  }

  /** The subqueries that the expressions need, each after those that it needs itself. */
  readBy(exprs: readonly Expr[]): Subquery[] {
    if (this.#subqueries.size === 0) return [];
    const found = new Set(columnsOf(exprs).flatMap(({ id }) => this.#subqueries.get(id) ?? []));
    for (const subquery of found) for (const inner of this.readBy(inputsOf(subquery))) found.add(inner);
    return [...found].sort((a, b) => a.column.id - b.column.id);
  }

  /** Rewrites what the subqueries in `expr` read from outside. */
  rewriteInputs(expr: Expr, rewrite: (input: Expr, subquery: Subquery) => Expr): void {
    for (const { id } of columnsOf([expr])) {
      const written = this.#subqueries.get(id);
      if (!written) continue;
      const plan = substituteInPlan(
        written.plan,
        new Map(written.references.map((read) => [read.id, rewrite(read, written)])),
      );
      const subquery = { ...written, plan, references: outerReferences(plan) };
      this.#subqueries.set(id, subquery);
      if (!subquery.test) continue;
      const test = rewrite(subquery.test, subquery);
      const own = idsOf(outputOf(subquery.plan));
      this.#subqueries.set(id, { ...subquery, test, operands: columnsOf([test]).filter((each) => !own.has(each.id)) });
      this.rewriteInputs(test, rewrite);
    }
  }

  /** Adds to a plan the columns of the subqueries that the expressions need. */
  attach(exprs: readonly Expr[], input: Plan, origin: Plan = input): Plan {
    const needed = this.readBy(exprs);
    if (needed.length === 0) return input;
    const present = idsOf(outputOf(input));
    return needed
      .filter(({ column }) => !present.has(column.id))
      .reduce((rows, subquery) => this.#checked(joinValue({ rows, origin }, subquery, this.#context), subquery), input);
  }

  /** The conjuncts without subqueries come first, so that the joins see fewer rows. */
  filter(condition: Expr, input: Plan): Plan {
    if (this.readBy([condition]).length === 0) return { kind: 'filter', condition, input };
    const [joined, plain] = splitBy(conjunctsOf(condition), (conjunct) => this.readBy([conjunct]).length > 0);
    const origin = filterBy(plain, input);
    return joined.reduce((plan, conjunct) => this.#filterByJoin(conjunct, plan, origin), origin);
  }

  #filterByJoin(conjunct: Expr, input: Plan, origin: Plan): Plan {
    const isNegated = conjunct.kind === 'not';
    const operand = isNegated ? conjunct.input : conjunct;
    const subquery = operand.kind === 'column' ? this.#subqueries.get(operand.id) : undefined;
    // NOT IN is no anti join: a NULL on either side makes it NULL, which only a mark can say.
    const isAnti = subquery?.kind === 'exists' && subquery.references.length > 0;
    if (subquery && subquery.kind !== 'scalarQuery' && (!isNegated || isAnti)) {
      const rows = this.attach(inputsOf(subquery), input, origin);
      return this.#checked(
        joinFilter({ rows, origin }, subquery, isNegated ? 'anti' : 'semi', this.#context),
        subquery,
      );
    }
    return filterBy([conjunct], this.attach([conjunct], input, origin));
  }

  #checked(plan: Plan, { span }: Subquery): Plan {
    checkPlanSize(plan, span);
    return plan;
  }
}

function inputsOf({ operands, references }: Subquery): ColumnRef[] {
  return [...operands, ...references];
}
