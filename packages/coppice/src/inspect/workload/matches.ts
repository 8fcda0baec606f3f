import { allOf, type Expr, nameKey } from '@coppice/core';
import { type ColumnFacts, constantFacts, type Pruner } from '@coppice/scanner';
import { sum } from '../sample.ts';
import type { Survey } from '../survey.ts';
import type { GroupModel, PresentGroup } from './arrangement.ts';
import type { Rows } from './rows.ts';

/** Fewer sampled rows than this give a poor count, which the footers may better. */
const FEWEST_TO_COUNT = 32;

export interface Condition {
  readonly expr: Expr;
  /** By `nameKey`. */
  readonly columns: readonly string[];
  readonly prune: Pruner;
}

/** The rows that satisfy all of a scan's conditions. */
export interface Matches {
  readonly rows: number;
  /** For those of today's row groups whose footers point to one, the chance that it is there. */
  readonly chances: ReadonlyMap<GroupModel, number>;
}

interface RowCount {
  readonly fewest: number;
  readonly most: number;
}

/** By the sample, and for what is rare in some column, within what the footers prove. */
export function estimateMatches(
  conditions: readonly Condition[],
  sample: Rows,
  groups: readonly PresentGroup[],
  { visit, footers }: Survey,
): Matches {
  const { settings } = visit.environment;
  const sampled = (some: readonly Condition[]): number =>
    sample.matching(allOf(some.map(({ expr }) => expr)), settings).length;
  let rows = (sampled(conditions) * footers.rows) / sample.length;
  let ceiling = Infinity;
  const chances = new Map<GroupModel, number>();
  for (const key of new Set(conditions.flatMap(({ columns }) => columns))) {
    const own = conditions.filter(({ columns }) => columns.includes(key));
    if (sampled(own) >= FEWEST_TO_COUNT) continue;
    // The other conditions are taken to be independent of these.
    const passing = sampled(conditions.filter((condition) => !own.includes(condition))) / sample.length;
    const proven = groups.map((group) => ({ group, ...provenRows(own, key, group) }));
    const inTable = (bound: keyof RowCount): number => sum(proven, (each) => each.group.count * each[bound]);
    rows = Math.max(rows, passing * inTable('fewest'));
    ceiling = Math.min(ceiling, inTable('most'));
    for (const { group, fewest } of proven) {
      if (fewest > 0) chances.set(group, Math.max(chances.get(group) ?? 0, 1 - (1 - passing) ** fewest));
    }
  }
  // A filter of which nothing shows a match is taken for a lookup of one row.
  return { rows: Math.max(1, Math.min(rows, ceiling)), chances };
}

/** How many rows of one row group satisfy the conditions, by what its footer says of one column. */
function provenRows(conditions: readonly Condition[], key: string, group: PresentGroup): RowCount {
  const rows = group.rows / group.count;
  const evidence = group.evidence.get(key);
  if (evidence === undefined) return { fewest: 0, most: rows };
  const among = (count: number, part: ColumnFacts): RowCount => {
    const verdicts = conditions.map(({ prune }) =>
      prune(({ name }) => (nameKey(name) === key ? part : group.facts.get(nameKey(name)))),
    );
    return {
      fewest: verdicts.every((each) => each === 'all') ? count : 0,
      most: verdicts.includes('none') ? 0 : count,
    };
  };
  const { facts, nulls = 0, least, greatest } = evidence;
  if (!facts.mayHaveValue) return among(rows, facts);
  const counted = among(nulls, constantFacts(null));
  const rest = among(rows - nulls, { ...facts, mayBeNull: evidence.nulls === undefined && facts.mayBeNull });
  const extremes = [...new Set([least, greatest])].filter((value) => value !== undefined);
  const atExtremes = rest.most === 0 ? 0 : sum(extremes, (value) => among(1, constantFacts(value)).fewest);
  return { fewest: counted.fewest + Math.max(rest.fewest, atExtremes), most: counted.most + rest.most };
}
