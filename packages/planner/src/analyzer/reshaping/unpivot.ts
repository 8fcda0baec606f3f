import {
  anyOf,
  CoppiceError,
  cast,
  type DataType,
  isNotNull,
  literal,
  mapEachInSteps,
  mapInSteps,
  noSteps,
  repeatInSteps,
  resolveCall,
  type Span,
  STRING,
  type Steps,
  sqlTypeName,
} from '@coppice/core';
import type { Expression, Unpivot } from '@coppice/sql';
import { filterBy } from '../../logical/build.ts';
import type { Plan } from '../../logical/plan.ts';
import type { QueryContext } from '../context.ts';
import { fieldsOf, makeStruct, matchedValue, type NamedValue, valueOfBinding } from '../expressions/stars.ts';
import { eachElement } from '../generators/generation.ts';
import { projectValues } from '../queries/projection.ts';
import { commonTypeWithoutText } from '../queries/values.ts';
import { type Scope, type Source, unresolvedColumn } from '../scope.ts';

/** The columns that become one row, and what that row is called. */
interface Group {
  readonly label: string;
  readonly values: readonly NamedValue[];
}

export function* analyzeUnpivot({ plan, scope }: Source, unpivot: Unpivot, context: QueryContext): Steps<Source> {
  const groups = yield* mapInSteps(unpivot.sources, (syntax) => bindGroup(syntax, unpivot.valueColumns.length, scope));
  const moved = new Set(groups.flatMap(({ values }) => values.map(({ binding }) => binding?.column.id)));
  const kept = scope.bindings.filter(({ column }) => !moved.has(column.id)).map(valueOfBinding);
  return yield* stackGroups(plan, kept, groups, unpivot, context);
}

/** Makes a row of each group: what is kept, then the group's label and its values. */
export function* stackGroups(
  plan: Plan,
  kept: readonly NamedValue[],
  groups: readonly Group[],
  { nameColumn, valueColumns, includeNulls, span }: Omit<Unpivot, 'kind' | 'sources' | 'alias'>,
  context: QueryContext,
): Steps<Source> {
  const types: DataType[] = [];
  yield* repeatInSteps(valueColumns.length, (i) => types.push(valueType(groups, i, span)));
  const rows = yield* mapEachInSteps(groups, ({ label, values }) => {
    const named = values.map(({ expr }, i) => ({ name: valueColumns[i].text, expr: cast(expr, types[i]) }));
    return noSteps(makeStruct([{ name: nameColumn.text, expr: literal(label, STRING) }, ...named], context));
  });
  const step = eachElement(resolveCall('array', rows, context), context.ids);
  yield;
  const added = fieldsOf(step.element);
  const hasValue = anyOf(added.slice(1).map(({ expr }) => isNotNull(expr)));
  const input = filterBy(includeNulls ? [] : [hasValue], { ...step, input: plan });
  return projectValues([...kept, ...added], input, context.ids);
}

function bindGroup(syntax: Expression, width: number, scope: Scope): Group {
  const columns = syntax.kind === 'alias' ? syntax.input : syntax;
  const values = (columns.kind === 'row' ? columns.items : [columns]).map((column) => bindColumn(column, scope));
  if (values.length !== width) {
    throw new CoppiceError({
      code: 'UNPIVOT_VALUE_SIZE_MISMATCH',
      message: `This has ${values.length} columns, and UNPIVOT names ${width} for its values.`,
      span: syntax.span,
      hint: 'List as many columns in each group as there are names before FOR.',
    });
  }
  return { label: syntax.kind === 'alias' ? syntax.names[0].text : values.map(({ name }) => name).join('_'), values };
}

function bindColumn(syntax: Expression, scope: Scope): NamedValue {
  if (syntax.kind === 'name') {
    const match = scope.find(syntax);
    if (!match) throw unresolvedColumn(syntax, [scope]);
    if (match.fields.length === 0)
      return { name: match.written.text, expr: matchedValue(match), binding: match.binding };
  }
  throw new CoppiceError({
    code: 'UNPIVOT_REQUIRES_ATTRIBUTES',
    message: 'UNPIVOT takes only whole columns.',
    span: syntax.span,
    hint: 'Select this as a column in a subquery.',
  });
}

function valueType(groups: readonly Group[], position: number, span: Span): DataType {
  const types = groups.map(({ values }) => values[position].expr.type);
  const common = commonTypeWithoutText(types);
  if (common) return common;
  throw new CoppiceError({
    code: 'UNPIVOT_VALUE_DATA_TYPE_MISMATCH',
    message: `UNPIVOT cannot put ${[...new Set(types.map(sqlTypeName))].join(' and ')} in one column.`,
    span,
    hint: 'Cast the columns to one type first.',
  });
}
