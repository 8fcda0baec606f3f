import {
  allOf,
  BIGINT,
  type ColumnRef,
  CoppiceError,
  cast,
  checkAligned,
  commonType,
  compare,
  type DataType,
  type Expr,
  FALSE,
  INT,
  isNullable,
  literal,
  mapInSteps,
  not,
  resolveAggregate,
  resolveCall,
  type Span,
  type Steps,
  sameShape,
  sameType,
  sqlTypeName,
  TRUE,
} from '@coppice/core';
import type { SetOperator } from '@coppice/sql';
import { extend, isIdentity, project } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { type NamedExpr, outputOf, type Plan, passThrough, type Union } from '../../logical/plan.ts';
import { at, type ExpressionContext, located } from '../context.ts';
import { eachElement } from '../generators/generation.ts';
import { checkPlanSize } from '../limits.ts';
import { Scope, type Source } from '../scope.ts';
import { checkComparable, distinctRows } from './projection.ts';
import type { Generation } from './row-steps.ts';

/** Applies one operator to the sources from the left. The result has the names of the first. */
export function* combine(operator: SetOperator, sources: readonly Source[], context: ExpressionContext): Steps<Source> {
  const [first, ...others] = sources;
  const named = (plan: Plan): Source => ({
    plan,
    scope: new Scope(outputOf(plan).map((column, i) => ({ ...first.scope.bindings[i], column }))),
  });
  let combined = first;
  if (operator.name === 'UNION')
    combined = named(unionOf(yield* inCommonTypes(operator, sources, context), context.ids));
  else {
    // A pair at a time, since a later input's type could make values equal that differ.
    for (const other of others) {
      const [left, right] = yield* inCommonTypes(operator, [combined, other], context);
      checkPlanSize(left, operator.span);
      combined = named(operator.all ? byCounts(operator, left, right, context) : byMatches(operator, left, right));
    }
  }
  return operator.all ? combined : named(distinctRows(combined.plan));
}

function* inCommonTypes(operator: SetOperator, sources: readonly Source[], { ids }: ExpressionContext): Steps<Plan[]> {
  const stages = stagesOf(operator, sources);
  const plans = yield* mapInSteps([...sources.keys()], (i) => {
    const ahead = stages.map((all) => all.slice(all.findLastIndex(({ from }) => from <= i)));
    return conformed(sources[i], ahead, ids, operator.span);
  });
  if (operator.name !== 'UNION' || !operator.all) checkComparable(outputOf(plans[0]), operator.name, operator.span);
  return plans;
}

/** A type that a column has from one source on, until a later source widens it. */
interface Stage {
  readonly from: number;
  readonly type: DataType;
}

/** For each column. Spark widens a pair at a time, so text beside a date is a date before it becomes a timestamp. */
function stagesOf({ name, span }: SetOperator, sources: readonly Source[]): Stage[][] {
  const stages = sources[0].scope.bindings.map(({ column }) => [{ from: 0, type: column.type }]);
  for (const [from, { scope }] of sources.entries()) {
    const { bindings } = scope;
    if (stages.length !== bindings.length) {
      const message = `${name} has ${stages.length} columns on its left, and ${bindings.length} on its right.`;
      const hint = 'Select as many columns on each side. NULL can fill a gap.';
      throw new CoppiceError({ code: 'NUM_COLUMNS_MISMATCH', message, span, hint });
    }
    for (const [i, earlier] of stages.entries()) {
      const [left, right] = [earlier[earlier.length - 1].type, bindings[i].column.type];
      at(span, () => checkAligned(left, right));
      const type = sameShape(left, right) ? left : commonType([left, right]);
      if (!type) {
        const message = `Column ${i + 1} is ${sqlTypeName(left)} on the left of ${name}, and ${sqlTypeName(right)} on its right.`;
        const hint = 'Columns are matched by position. Reorder them, or add a CAST.';
        throw new CoppiceError({ code: 'INCOMPATIBLE_COLUMN_TYPE', message, span, hint });
      }
      if (!sameType(type, left)) earlier.push({ from, type });
    }
  }
  return stages;
}

/** A plan with one column, cast through its stages, for each of the source's, even for one that it selects twice. */
function conformed({ plan, scope }: Source, stages: readonly (readonly Stage[])[], ids: ColumnIds, span: Span): Plan {
  const used = new Set<number>();
  const items = scope.bindings.map(({ column, name }, i): NamedExpr => {
    const converted = stages[i].reduce((value, { type }) => cast(value, type), located(column, span));
    const expr = converted.kind === 'column' ? column : converted;
    const isReusable = expr === column && !used.has(column.id);
    used.add(column.id);
    return isReusable ? passThrough(column) : { column: ids.newColumn(name, expr.type, isNullable(expr)), expr };
  });
  return isIdentity(items, outputOf(plan)) ? plan : project(items, plan);
}

function unionOf(inputs: readonly Plan[], ids: ColumnIds): Union {
  const outputs = inputs.map(outputOf);
  const isNullableAt = (i: number): boolean => outputs.some((output) => output[i].nullable);
  const columns = outputs[0].map(({ name, type }, i) => ids.newColumn(name, type, isNullableAt(i)));
  return { kind: 'union', columns, inputs };
}

function byMatches({ name }: SetOperator, left: Plan, right: Plan): Plan {
  const others = outputOf(right);
  const condition = allOf(outputOf(left).map((column, i) => compare('<=>', column, others[i])));
  return { kind: 'join', type: name === 'INTERSECT' ? 'semi' : 'anti', condition, left, right };
}

/** A row that is m times on the left and n times on the right is kept min(m, n) or m - n times. */
function byCounts({ name }: SetOperator, left: Plan, right: Plan, context: ExpressionContext): Plan {
  const { ids } = context;
  const tagged = (plan: Plan, expr: Expr): Plan =>
    extend(plan, [{ column: ids.newColumn('left', expr.type, false), expr }]);
  const input = unionOf([tagged(left, TRUE), tagged(right, FALSE)], ids);
  const columns: readonly ColumnRef[] = input.columns.slice(0, -1);
  const isLeft = input.columns[columns.length];
  const aggregates = [isLeft, not(isLeft)].map((side) => ({
    column: ids.newColumn('count', BIGINT, false),
    call: resolveAggregate('count_if', [side], { distinct: false }, context),
  }));
  const counts = aggregates.map(({ column }) => column);
  const times = resolveCall(name === 'INTERSECT' ? 'least' : '-', counts, context);
  const keys = columns.map(passThrough);
  return project(keys, repeated({ kind: 'aggregate', keys, aggregates, input }, times, context));
}

// An array has a limited length, so the copies are made in runs.
const COPIES_PER_RUN = 4096;

function repeated(input: Plan, times: Expr, context: ExpressionContext): Plan {
  const call = (name: string, ...args: Expr[]): Expr => resolveCall(name, args, context);
  const copies = (count: Expr): Generation => eachElement(call('array_repeat', TRUE, cast(count, INT)), context.ids);
  const length = literal(COPIES_PER_RUN, INT);
  const position = context.ids.newColumn('run', INT, false);
  const runs = { ...copies(call('+', call('div', times, length), literal(1, INT))), position, input };
  const remaining = call('-', times, call('*', cast(position, BIGINT), length));
  return { ...copies(call('least', length, remaining)), input: runs };
}
