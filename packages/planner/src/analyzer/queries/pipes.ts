import { CoppiceError, type Span, type Steps, unsupported } from '@coppice/core';
import type { Assignment, Expression, PipeStep } from '@coppice/sql';
import { atInSteps, type QueryContext } from '../context.ts';
import { type Environment, refuseAggregates } from '../expressions/environment.ts';
import { valueOfBinding, without } from '../expressions/stars.ts';
import { keysOf } from '../grouping/sets.ts';
import { checkPlanSize } from '../limits.ts';
import { type Scope, type Source, unresolvedColumn } from '../scope.ts';
import { isProjection, keepingHidden, scopesAfter } from './dropped-columns.ts';
import { applyFrameStep } from './frame-steps.ts';
import { arrangeResult } from './ordering.ts';
import { projectValues } from './projection.ts';
import { aliasSource, applyExtension } from './relations.ts';
import { filterRows, selectRows } from './select.ts';
import { itemAtPosition } from './select-list.ts';
import { combine } from './set-operations.ts';

const PIPE_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION',
  'this pipe operator',
  'Use |> AGGREGATE.',
);

export function* applyPipeSteps(input: Source, steps: readonly PipeStep[], context: QueryContext): Steps<Source> {
  let source = input;
  let former: readonly Scope[] = [];
  for (const step of steps) {
    checkPlanSize(source.plan, step.span);
    const next = yield* applyPipeStep(source, step, former, context);
    former = scopesAfter(step, source, next, former);
    source = isProjection(step) ? keepingHidden(source.scope, next) : next;
  }
  return source;
}

function* applyPipeStep(
  source: Source,
  step: PipeStep,
  former: readonly Scope[],
  context: QueryContext,
): Steps<Source> {
  const { span } = step;
  switch (step.kind) {
    case 'select':
      return yield* selectRows(
        source,
        { list: step.list, windows: step.windows, refuseAggregates: PIPE_AGGREGATES, span },
        context,
      );
    case 'extend':
      return yield* extendRows(source, step.items, span, context);
    case 'set': {
      let current = source;
      for (const assignment of step.assignments) current = yield* assign(current, assignment, context);
      return current;
    }
    case 'drop': {
      const kept = without(source.scope.bindings.map(valueOfBinding), step.columns, context);
      return projectValues(kept, source.plan, context.ids);
    }
    case 'as':
      return aliasSource(source, step.alias, context.ids);
    case 'where':
      return yield* filterRows(source, step.condition, context, former);
    case 'aggregate':
      return yield* aggregate(source, step, context);
    case 'arrange':
      return yield* atInSteps(span, arrangeResult(source, [step.arrangement], context, former));
    case 'combine':
      return yield* combine(step.operator, [source, yield* context.analyzeBody(step.other, context)], context);
    case 'extension':
      return yield* applyExtension(source, step.extension, context);
    default:
      return yield* applyFrameStep(source, step, context);
  }
}

function* extendRows(source: Source, items: readonly Expression[], span: Span, context: QueryContext): Steps<Source> {
  const star: Expression = { kind: 'star', qualifier: [], except: [], span };
  const list = { hints: [], distinct: false, items: [star, ...items] };
  return yield* selectRows(source, { list, refuseAggregates: PIPE_AGGREGATES, span }, context);
}

function* assign(source: Source, { column, value }: Assignment, context: QueryContext): Steps<Source> {
  const { bindings } = source.scope;
  const match = source.scope.find(column);
  if (!match) throw unresolvedColumn(column, [source.scope]);
  if (match.fields.length > 0) throw unsupported('SET on a field', column.span, 'Set the whole column.');
  const item: Expression = { kind: 'alias', input: value, names: [match.written], span: value.span };
  const { plan, scope } = yield* extendRows(source, [item], value.span, context);
  const assigned = scope.bindings[bindings.length];
  const values = bindings.map((binding) => valueOfBinding(binding === match.binding ? assigned : binding));
  return projectValues(values, plan, context.ids);
}

/** Gives the keys and then the aggregates. A position among the keys counts the columns of the input. */
function* aggregate(source: Source, step: PipeStep & { kind: 'aggregate' }, context: QueryContext): Steps<Source> {
  const { span } = step;
  const sets = step.groupBy.find((element) => element.kind === 'groupingSets');
  if (sets) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE',
      message: `|> AGGREGATE cannot group by ${sets.form}.`,
      span: sets.span,
      hint: 'Use SELECT with GROUP BY.',
    });
  }
  const keys = keysOf(step.groupBy).map((key): Expression => {
    const binding = itemAtPosition(key, source.scope.bindings, 'GROUP');
    return binding ? { kind: 'name', parts: [{ text: binding.name, span: key.span }], span: key.span } : key;
  });
  const items = [...keys, ...step.items];
  if (items.length === 0) {
    const hint = 'Write |> AGGREGATE count(*) GROUP BY column.';
    throw new CoppiceError({ code: 'PARSE_SYNTAX_ERROR', message: 'AGGREGATE has nothing to compute.', span, hint });
  }
  const groupBy = keys.map((key, i): Expression => ({ kind: 'number', text: String(i + 1), span: key.span }));
  return yield* selectRows(source, { list: { hints: [], distinct: false, items }, groupBy, span }, context);
}
