import { connect } from '../../packages/coppice/src/index.ts';
import { fromArrowTable } from '../../packages/core/src/arrow/index.ts';
import { atOnce, vectorValues } from '../../packages/core/src/index.ts';

export { corpusLake, failureOf, ON_WORKERS, projectPath } from './basics.ts';

export async function queryOnce(sql: string, options = {}, queryOptions = {}) {
  const db = await connect(options);
  try {
    return await db.query(sql, queryOptions);
  } finally {
    await db.close();
  }
}

/** An Arrow table's rows as the engine's own exact values. */
export function exactRows(table) {
  return atOnce(fromArrowTable(table, 1 << 20)).batches.flatMap(({ length, columns }) => {
    const values = columns.map(vectorValues);
    return Array.from({ length }, (_, row) => values.map((column) => column[row]));
  });
}
