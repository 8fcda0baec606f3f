import { loadFormat } from '@coppice/formats';
import type { DescribeHistory } from '@coppice/sql';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, rowsOutcome } from '../session/outcome.ts';
import { noHistory } from '../tables/open-format.ts';
import { lakeOf } from '../writing/target.ts';
import { relationNamed } from './named.ts';

export async function describeHistory({ table, limit }: DescribeHistory, context: StatementContext): Promise<Outcome> {
  const lake = await lakeOf(await relationNamed(table, context), 'DESCRIBE HISTORY', context, table.span);
  const { snapshot, location } = lake.table;
  if (!snapshot) throw noHistory(lake.relation.name, 'DESCRIBE HISTORY').withContext({ span: table.span });
  const format = await loadFormat(snapshot.format);
  const { columns, rows } = await format.history(
    location,
    context.catalog.tables.environment(location, context),
    snapshot,
  );
  return rowsOutcome(columns, rows.slice(0, limit));
}
