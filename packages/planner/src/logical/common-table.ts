import { estimateOf } from './estimate.ts';
import { type CommonQuery, outputOf, type TableInfo } from './plan.ts';

/** A table of a query's rows, which are computed once however often it is scanned. */
export function commonTable(name: string, common: CommonQuery): TableInfo {
  return {
    key: `with:${common.number}`,
    name,
    format: 'memory',
    location: '',
    columns: outputOf(common.query).map((column) => ({ name: column.name, type: column.type })),
    partitionColumns: [],
    estimatedBytes: estimateOf(common.query).bytes,
    common,
  };
}
