import { atOnce, type Steps } from '@coppice/core';
import type { TableName } from '@coppice/sql';
import type { Catalog } from '../../tables/catalog.ts';
import type { Relation } from '../../tables/relation.ts';
import { isUnseeded, withSeeds } from '../seeds.ts';
import type { Operation } from './lineage.ts';
import { isValue, nodesOf, withReplaced } from './syntax.ts';

/** The tables that a tree names. A parsed query lists its own, without the names that its WITH defines. */
export function* tablesOf(tree: object): Steps<TableName[]> {
  const nodes = yield* nodesOf(tree, { enters: ({ kind }) => kind !== 'query' });
  return nodes
    .filter((node) => node.kind === 'query' || node.kind === 'table')
    .flatMap((node) => (node.kind === 'query' ? node.tables : [node]));
}

/**
 * Fixes what Spark fixes when a step is made. One is what the names of tables mean, so that a later USE or view changes
 * nothing: a DataFrame even keeps reading the temporary view that it was made from once it has taken over that name.
 * The other is the seed of each random function in SQL text, so that every use of the step draws the same numbers.
 */
export function pinned(operation: Operation, catalog: Catalog): Operation {
  const attachments = new Map<string, Relation>(operation.attachments);
  const placed = (table: TableName): TableName => {
    const relation = catalog.temporaryNamed(table.parts.map(({ text }) => text).join('.'));
    if (!relation) return { ...table, database: catalog.database };
    attachments.set(relation.key, relation);
    return { ...table, attachment: relation.key };
  };
  const pin = <Tree extends object>(tree: Tree): Tree => {
    const nodes = atOnce(nodesOf(tree, { skips: isValue }));
    const tables = nodes.some(({ kind }) => kind === 'table') ? atOnce(tablesOf(tree)) : [];
    const named = tables.filter(({ attachment }) => attachment === undefined);
    const copy = withReplaced(tree, named, placed);
    return nodes.some(isUnseeded) ? withSeeds(copy) : copy;
  };
  switch (operation.kind) {
    case 'source':
      return { ...operation, body: pin(operation.body), attachments };
    case 'step':
      return { ...operation, step: pin(operation.step), attachments };
    case 'join':
      return { ...operation, join: pin(operation.join), attachments };
    case 'pivot':
      return { ...operation, pivot: pin(operation.pivot), attachments };
    case 'combine':
      return operation;
  }
}
