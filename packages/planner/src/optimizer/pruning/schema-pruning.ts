import {
  arrayType,
  type ColumnRef,
  type DataType,
  type Expr,
  entryType,
  type FieldAccess,
  internalError,
  isNested,
  mapChildren,
  mapPreserving,
  sameType,
  withParts,
} from '@coppice/core';
import { containerOf, elementTypeOf } from '../../logical/access.ts';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { exprsOf, mapExprs, planInputs, transformPlanUp } from '../../logical/tree.ts';
import type { Rule } from '../rule.ts';
import { FieldUsage, narrowedType, SHAPE, type Use, WHOLE } from './field-usage.ts';

/**
 * Narrows each scanned struct to the fields that the query reads, inside arrays and maps too.
 * Any other use needs the whole: `SELECT DISTINCT shipping FROM t WHERE shipping.zip = 1` compares every field.
 */
export const schemaPruning: Rule = {
  name: 'SchemaPruning',
  apply(plan) {
    if (!scansNestedColumn(plan)) return plan;
    const usage = new FieldUsage();
    for (const column of outputOf(plan)) usage.add(column, WHOLE);
    recordUses(plan, usage);
    const types = new Map<number, DataType>();
    return transformPlanUp(plan, (node) => withNarrowedColumns(node, usage, types));
  },
};

function scansNestedColumn(plan: Plan): boolean {
  return plan.kind === 'scan'
    ? plan.columns.some(({ type }) => isNested(type))
    : planInputs(plan).some(scansNestedColumn);
}

/** From the top down, so that the uses of a projected column are known before its definition is reached. */
function recordUses(plan: Plan, usage: FieldUsage): void {
  if (plan.kind === 'project') {
    for (const { column, expr } of plan.items) {
      const uses = usage.usesOf(column.id);
      for (const use of uses.length > 0 ? uses : [WHOLE]) usage.add(expr, use);
    }
  } else if (plan.kind === 'generate') {
    usage.add(plan.array, SHAPE);
    for (const use of usage.usesOf(plan.element.id)) {
      usage.add(plan.array, plan.array.type.kind === 'map' ? useOfMap(use) : use);
    }
  } else if (plan.kind === 'union') {
    // Its inputs must keep one type between them.
    for (const column of plan.inputs.flatMap(outputOf)) usage.add(column, WHOLE);
  } else {
    for (const expr of exprsOf(plan)) usage.add(expr, WHOLE);
  }
  for (const input of planInputs(plan)) recordUses(input, usage);
}

/** What a use of one of its entries asks of a map. The keys are always read whole. */
function useOfMap({ path, nullTest }: Use): Use {
  return path[0] === 'key' ? SHAPE : { path: path.slice(1), nullTest };
}

/** `types` gathers the new type of each narrowed column, by id, for the operators above. */
function withNarrowedColumns(plan: Plan, usage: FieldUsage, types: Map<number, DataType>): Plan {
  const withType = (column: ColumnRef, type: DataType): ColumnRef => {
    if (sameType(column.type, type)) return column;
    types.set(column.id, type);
    return { ...column, type };
  };
  if (plan.kind === 'scan') {
    if (plan.table.format === 'memory') return plan;
    const narrow = (column: ColumnRef): ColumnRef =>
      withType(column, narrowedType(column.type, usage.usesOf(column.id)));
    return withParts(plan, { columns: mapPreserving(plan.columns, narrow) });
  }
  const node = mapExprs(plan, (expr) => retyped(expr, types));
  if (node.kind === 'generate' && node !== plan) {
    const { type } = node.array;
    const element = type.kind === 'map' ? entryType(type) : elementTypeOf(type);
    return { ...node, element: withType(node.element, element) };
  }
  if (node.kind !== 'project' || node === plan) return node;
  return { ...node, items: node.items.map(({ column, expr }) => ({ column: withType(column, expr.type), expr })) };
}

function retyped(expr: Expr, types: ReadonlyMap<number, DataType>): Expr {
  if (expr.kind === 'column') return withParts(expr, { type: types.get(expr.id) ?? expr.type });
  const node = mapChildren(expr, (child) => retyped(child, types));
  if (node === expr) return expr;
  if (node.kind === 'field') return relocated(node);
  const container = node.kind === 'call' ? containerOf(node) : undefined;
  return container ? { ...node, type: elementTypeOf(container.type) } : node;
}

function relocated(access: FieldAccess): FieldAccess {
  const owner = elementTypeOf(access.input.type);
  const fields = owner.kind === 'struct' ? owner.fields : [];
  const index = fields.findIndex(({ name }) => name === access.name);
  if (index < 0) throw internalError(`The field ${access.name} was pruned, yet it is read.`);
  const { type } = fields[index];
  return { ...access, index, type: access.input.type.kind === 'array' ? arrayType(type) : type };
}
