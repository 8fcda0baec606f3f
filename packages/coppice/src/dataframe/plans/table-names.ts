import { atOnce, type Steps } from '@coppice/core';
import type { TableName } from '@coppice/sql';
import type { Catalog } from '../../tables/catalog.ts';
import type { Relation } from '../../tables/relation.ts';
import type { Operation } from './lineage.ts';
import { nodesOf, withReplaced } from './syntax.ts';

/** The tables that a tree names. A parsed query lists its own, without the names that its WITH defines. */
export function* tablesOf(tree: object): Steps<TableName[]> {
  const nodes = yield* nodesOf(tree, ({ kind }) => kind !== 'query');
  return nodes
    .filter((node) => node.kind === 'query' || node.kind === 'table')
    .flatMap((node) => (node.kind === 'query' ? node.tables : [node]));
}

/**
 * Fixes what the names of tables mean when a step is made, as Spark does, so that a later USE or view changes nothing.
 * A DataFrame even keeps reading the temporary view that it was made from once it has taken over that name.
 */
export function withPinnedTables(operation: Operation, catalog: Catalog): Operation {
  const attachments = new Map<string, Relation>(operation.attachments);
  const pinned = (table: TableName): TableName => {
    const relation = catalog.temporaryNamed(table.parts.map(({ text }) => text).join('.'));
    if (!relation) return { ...table, database: catalog.database };
    attachments.set(relation.key, relation);
    return { ...table, attachment: relation.key };
  };
  const pin = <Tree extends object>(tree: Tree): Tree => {
    const named = atOnce(tablesOf(tree)).filter(({ attachment }) => attachment === undefined);
    return withReplaced(tree, new Map(named.map((table) => [table, pinned(table)])));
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
