import { CoppiceError, nameKey, suggestName } from '@coppice/core';
import type { Statistic } from '@coppice/sql';
import { checkString, invalidArgument } from '../api/arguments.ts';
import { namedColumn } from './columns/col.ts';
import type { Step } from './plans/lineage.ts';
import { selection } from './plans/syntax.ts';

// The statistics that `describe` and `summary` know by name.

const MEASURES = ['count', 'count_distinct', 'approx_count_distinct', 'mean', 'stddev', 'min', 'max'] as const;
const DESCRIBED = ['count', 'mean', 'stddev', 'min', 'max'];
const SUMMARIZED = ['count', 'mean', 'stddev', 'min', '25%', '50%', '75%', 'max'];

export type StatisticName = (typeof MEASURES)[number] | `${number}%`;

/** Only numbers and strings have a column here, and each value is text. */
export interface SummaryRow {
  summary: string;
  [column: string]: string | null;
}

export function describeSteps(columns: readonly string[]): Step[] {
  const chosen = columns.length > 0 ? [selection(columns.map(namedColumn))] : [];
  return [...chosen, summaryStep(DESCRIBED)];
}

export function summaryStep(names: readonly string[]): Step {
  return { kind: 'summary', statistics: (names.length > 0 ? names : SUMMARIZED).map(statisticNamed) };
}

function statisticNamed(label: string): Statistic {
  checkString('A statistic', label);
  const measure = MEASURES.find((each) => each === nameKey(label));
  if (measure) return { label, measure };
  const percent = /\d.*%$/.test(label) ? Number(label.slice(0, -1)) : NaN;
  if (percent >= 0 && percent <= 100) return { label, measure: 'percentile', fraction: percent / 100 };
  if (!Number.isNaN(percent)) throw invalidArgument('A percentile', 'from 0% to 100%', label);
  throw new CoppiceError({
    code: 'UNRECOGNIZED_STATISTIC',
    message: `There is no statistic named "${label}".`,
    hint: `${suggestName(label, MEASURES, 'The statistics')} A percentile is written as 50%.`,
  });
}
