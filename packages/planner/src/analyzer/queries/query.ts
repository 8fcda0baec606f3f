import { mapEachInSteps, nameKey, type Steps, unsupported } from '@coppice/core';
import type {
  Arrangement,
  Identifier,
  Pipeline,
  Query,
  QueryBody,
  Relation,
  Select,
  SetOperation,
  TableAlias,
  TableName,
} from '@coppice/sql';
import { atInSteps, type CommonTableLink, type QueryContext } from '../context.ts';
import { analyzeTableFunction } from '../generators/table-functions.ts';
import { withTimeWindow } from '../grouping/time-window.ts';
import { checkPlanSize } from '../limits.ts';
import { oneRow, Scope, type Source } from '../scope.ts';
import { defineCommonTable } from './common-tables.ts';
import { isProjection, keepingHidden } from './dropped-columns.ts';
import { hintFor } from './hints.ts';
import { arrangeResult } from './ordering.ts';
import { applyPipeSteps } from './pipes.ts';
import { aliasSource, applyExtension, scanTable } from './relations.ts';
import { filterRows, selectRows } from './select.ts';
import { combine } from './set-operations.ts';
import { analyzeValues } from './values.ts';

/** Not a generator itself, which would take stack at each link of a chain of CTEs. */
export function analyzeBody(body: QueryBody, context: QueryContext): Steps<Source> {
  switch (body.kind) {
    case 'query':
      return analyzeQuery(body, context);
    case 'select':
      return analyzeSelect(body, [], context);
    case 'values':
      return analyzeValues(body, context);
    case 'from':
      return analyzeRelation(body.relation, context);
    case 'arranged':
      return analyzeArranged(body, [], context);
    case 'pipeline':
      return analyzePipeline(body, context);
    case 'setOperation':
      return analyzeSetOperation(body, context);
  }
}

function* analyzePipeline({ input, steps }: Pipeline, context: QueryContext): Steps<Source> {
  return yield* applyPipeSteps(yield* analyzeBody(input, context), steps, context);
}

function* analyzeSetOperation({ operator, inputs }: SetOperation, context: QueryContext): Steps<Source> {
  return yield* combine(operator, yield* mapEachInSteps(inputs, (input) => analyzeBody(input, context)), context);
}

/** `alias` is that of the CTE that the query defines. */
function* analyzeQuery(query: Query, outer: QueryContext, alias?: TableAlias): Steps<Source> {
  if (query.recursive) throw unsupported('WITH RECURSIVE', query.ctes[0].alias.span);
  let context = outer;
  for (const table of query.ctes) {
    const before = context;
    context = yield* defineCommonTable(table, () => analyzeQuery(table.query, before, table.alias), before);
  }
  const source = yield* analyzeBody(query.body, context);
  checkPlanSize(source.plan, query.span);
  return alias ? aliasSource(source, alias, outer.ids) : source;
}

function* analyzeArranged(body: QueryBody, arrangements: readonly Arrangement[], context: QueryContext): Steps<Source> {
  if (body.kind === 'select') return yield* analyzeSelect(body, arrangements, context);
  if (body.kind === 'arranged') return yield* analyzeArranged(body.input, [body.arrangement, ...arrangements], context);
  if (body.kind === 'query' && body.ctes.length === 0) return yield* analyzeArranged(body.body, arrangements, context);
  const source = yield* analyzeBody(body, context);
  return yield* atInSteps(body.span, arrangeResult(source, arrangements, context));
}

function* analyzeSelect(select: Select, arrangements: readonly Arrangement[], context: QueryContext): Steps<Source> {
  const hints = [...context.hints, ...select.list.hints];
  const source = select.from ? yield* analyzeRelation(select.from, { ...context, hints }) : oneRow();
  const filtered = select.where ? yield* filterRows(source, select.where, context) : source;
  const rows = yield* selectRows(...(yield* withTimeWindow(filtered, { ...select, arrangements }, context)), context);
  return isProjection(select) ? keepingHidden(source.scope, rows) : rows;
}

export function analyzeRelation(relation: Relation, context: QueryContext): Steps<Source> {
  return relation.kind === 'table' ? analyzeTable(relation, context) : analyzeComposite(relation, context);
}

function* analyzeTable(name: TableName, context: QueryContext): Steps<Source> {
  const common = findCommonTable(name, context);
  return hinted(yield* common ? common.instantiate() : scanTable(name, context), name.parts, context);
}

function hinted(source: Source, name: readonly Identifier[], { hints }: QueryContext): Source {
  const parts = name.map((part) => part.text);
  return { ...source, hint: hintFor(hints, parts) ?? source.hint };
}

function* analyzeComposite(relation: Exclude<Relation, TableName>, context: QueryContext): Steps<Source> {
  // A hint reaches no further than an alias, and knows a table that has one only by it.
  const inside = { ...context, hints: [] };
  switch (relation.kind) {
    case 'derived': {
      // Outside a subquery, the names of the tables inside it mean nothing.
      const source = yield* analyzeBody(relation.query, inside);
      return { ...source, scope: new Scope(source.scope.bindings.map((binding) => ({ ...binding, qualifier: [] }))) };
    }
    case 'frame':
      return yield* analyzeBody(relation.query, inside);
    case 'aliased': {
      const { input, alias } = relation;
      const mismatch = input.kind === 'tableFunction' ? 'NUM_TABLE_VALUE_ALIASES_MISMATCH' : undefined;
      return hinted(
        aliasSource(yield* analyzeRelation(input, inside), alias, context.ids, mismatch),
        [alias.name],
        context,
      );
    }
    case 'tableFunction':
      return yield* analyzeTableFunction(relation.call, context);
    case 'extended': {
      let source = yield* analyzeRelation(relation.input, context);
      for (const extension of relation.extensions) {
        checkPlanSize(source.plan, extension.span);
        source = yield* applyExtension(source, extension, context);
      }
      return source;
    }
  }
}

function findCommonTable({ parts }: TableName, { commonTables }: QueryContext): CommonTableLink | undefined {
  if (parts.length > 1) return undefined;
  const key = nameKey(parts[0].text);
  let link = commonTables;
  while (link && link.key !== key) link = link.earlier;
  return link;
}
