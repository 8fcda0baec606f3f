import {
  allOf,
  BOOLEAN,
  type ColumnRef,
  CoppiceError,
  columnsOf,
  commonType,
  type Expr,
  isNullable,
  mapEachInSteps,
  nameKey,
  resolveComparison,
  type Span,
  type Steps,
  sameShape,
  sqlTypeName,
  typeMismatch,
} from '@coppice/core';
import type { Expression, InQuerySyntax } from '@coppice/sql';
import { project } from '../../logical/build.ts';
import type { JoinHint, Plan } from '../../logical/plan.ts';
import { outerReferences } from '../../logical/references.ts';
import { located, type QueryContext } from '../context.ts';
import { unsupportedSubquery } from '../decorrelation/domain.ts';
import { bind } from '../expressions/bind.ts';
import type { Environment, SubqueryForm } from '../expressions/environment.ts';
import type { Source } from '../scope.ts';

/** A subquery in an expression, analyzed but not yet joined with the rows that it is computed for. */
export interface Subquery {
  readonly kind: SubqueryForm['kind'];
  /** Stands for it in the expression. The join provides it. */
  readonly column: ColumnRef;
  /** That of a scalar subquery has one column. */
  readonly plan: Plan;
  /** The comparison of IN. */
  readonly test?: Expr;
  /** The columns that the left side of IN reads. */
  readonly operands: readonly ColumnRef[];
  /** Each use that the plan makes of a column from outside. */
  readonly references: readonly ColumnRef[];
  readonly hint?: JoinHint;
  readonly span: Span;
}

export function* bindSubquery(syntax: SubqueryForm, environment: Environment, context: QueryContext): Steps<Subquery> {
  if (environment.scopes.some((scope) => scope.kind === 'lambda')) {
    throw unsupportedSubquery(
      'HIGHER_ORDER_FUNCTION',
      'A lambda cannot contain a subquery.',
      'Select its value as a column in a subquery of FROM.',
    );
  }
  // As in Spark, a subquery sees the query around it, but not the one around that, nor the aliases beside it.
  const scopes = environment.scopes.filter(
    (scope) => scope.kind === 'columns' && !context.outer?.scopes.includes(scope),
  );
  const outer = { scopes, aggregate: environment.aggregate };
  const source = yield* context.analyzeBody(syntax.query, { ...context, outer, hints: [] });
  const { plan, hint } = source;
  const subquery = {
    kind: syntax.kind,
    plan,
    hint,
    operands: [],
    references: outerReferences(plan),
    span: syntax.span,
  };
  switch (syntax.kind) {
    case 'exists':
      return { ...subquery, column: context.ids.newColumn('exists', BOOLEAN, false) };
    case 'inQuery': {
      const values = yield* mapEachInSteps(comparedValues(syntax), (value) => bind(value, environment));
      const test = membershipTest(values, source, syntax.span);
      const column = context.ids.newColumn('in', BOOLEAN, isNullable(test));
      return { ...subquery, column, test, operands: columnsOf(values) };
    }
    case 'scalarQuery': {
      const value = onlyColumn(source);
      const column = context.ids.newColumn('scalarsubquery', value.type);
      return { ...subquery, column, plan: project([{ column: value, expr: value }], plan) };
    }
  }
}

function comparedValues({ input }: InQuerySyntax): readonly Expression[] {
  if (input.kind === 'row') return input.items;
  return input.kind === 'call' && nameKey(input.name.text) === 'struct' ? input.args : [input];
}

function membershipTest(values: readonly Expr[], { scope }: Source, span: Span): Expr {
  const columns = scope.bindings.map((binding) => binding.column);
  if (columns.length !== values.length) {
    const message = `IN has ${values.length} values on its left, and its subquery has ${columns.length} columns.`;
    throw typeMismatch('IN_SUBQUERY_LENGTH_MISMATCH', message, 'Select one column for each value.');
  }
  const equalities = values.map((value, i) => {
    const types = [value.type, columns[i].type];
    if (sameShape(types[0], types[1]) || commonType(types))
      return resolveComparison('=', value, located(columns[i], span));
    const message = `IN cannot look for ${sqlTypeName(types[0])} among values of ${sqlTypeName(types[1])}.`;
    throw typeMismatch('IN_SUBQUERY_DATA_TYPE_MISMATCH', message);
  });
  return allOf(equalities);
}

function onlyColumn({ scope: { bindings } }: Source): ColumnRef {
  if (bindings.length === 1) return bindings[0].column;
  throw new CoppiceError({
    code: 'INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN',
    message: `A subquery that is used as a value must have one column, and this has ${bindings.length}.`,
    hint: 'Select one column, or wrap them in a struct.',
  });
}
