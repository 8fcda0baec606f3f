import { type ColumnRef, compareValues, type DataType, layoutOf, type Value } from '@coppice/core';
import type { Evidence } from '../statistics/evidence.ts';
import type { ScanShape } from './shape.ts';
import type { Run, ScanTask } from './task.ts';

/** A column of stand-in rows: its NULLs, then `first` once, then `rest` to the end. */
interface Outline {
  readonly nulls: number;
  readonly first: Value;
  readonly rest: Value;
}

/**
 * Rows with the counts and extremes that the scan's summary needs, if the evidence proves them all.
 * A few runs stand for any number of rows, and the ordinary aggregates then give the answer.
 */
export function standInRuns(
  shape: ScanShape,
  evidence: readonly (Evidence | undefined)[],
  rows: number,
): Run[] | undefined {
  const { output, summary } = shape.spec;
  if (summary === undefined) return undefined;
  const outlineOf = (column: ColumnRef): Outline | undefined => {
    const known = evidence[shape.inputOf(column, [])];
    if (known?.nulls === undefined) return undefined;
    const { facts, nulls, least, greatest } = known;
    if (facts.constant !== undefined) return { nulls, first: facts.constant, rest: facts.constant };
    const extremes = [
      ...(summary.minOf.includes(column.id) ? [least] : []),
      ...(summary.maxOf.includes(column.id) ? [greatest] : []),
    ];
    if (!extremes.every((extreme) => extreme !== undefined)) return undefined;
    const [first = anyValue(column.type), rest = first] = extremes;
    return rows - nulls > 1 || compareValues(first, rest) === 0 ? { nulls, first, rest } : undefined;
  };
  const outlines = output.map(outlineOf);
  if (!outlines.every((outline) => outline !== undefined)) return undefined;

  const changes = outlines.flatMap(({ nulls, first, rest }) => (first === rest ? [nulls] : [nulls, nulls + 1]));
  const starts = [...new Set([0, ...changes])].filter((row) => row < rows).sort((a, b) => a - b);
  return starts.map((start, i) => ({
    length: (starts[i + 1] ?? rows) - start,
    values: outlines.map(({ nulls, first, rest }) => (start < nulls ? null : start === nulls ? first : rest)),
  }));
}

/** A file's stand-ins as one task, in which neighbouring runs that are alike, as all of a `count(*)` are, become one. */
export function joinStandIns(tasks: ScanTask[]): ScanTask[] {
  const standIns = tasks.filter((task) => task.kind === 'standIn');
  if (standIns.length < 2) return tasks;
  const runs: Run[] = [];
  for (const run of standIns.flatMap((task) => task.runs)) {
    const last = runs.at(-1);
    const isAlike = last?.values.every((value, i) => Object.is(value, run.values[i]));
    if (last && isAlike) runs[runs.length - 1] = { ...last, length: last.length + run.length };
    else runs.push(run);
  }
  const rows = runs.reduce((sum, run) => sum + run.length, 0);
  return [
    { kind: 'standIn', bytes: 0, plainBytes: 0, rows, rowGroups: standIns.length, runs },
    ...tasks.filter((task) => task.kind === 'read'),
  ];
}

/** For a column that is only counted. */
function anyValue(type: DataType): Value {
  switch (layoutOf(type)) {
    case 'bool':
      return false;
    case 'exact':
      return 0n;
    case 'bytes':
      return type.kind === 'string' ? '' : new Uint8Array();
    default:
      return 0;
  }
}
