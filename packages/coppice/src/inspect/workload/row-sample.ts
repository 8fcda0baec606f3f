import { type Batch, type ColumnRef, own, take, type Value, valueAt, yieldIfDue } from '@coppice/core';
import { type BatchConsumer, FilePlanner, fetchRange, newScanProfile, ScanShape, TaskReader } from '@coppice/scanner';
import { type SampledGroup, scanOfColumns } from '../footers.ts';
import { groupedBy, pickPoint, sampleOf, sum } from '../sample.ts';
import type { Survey } from '../survey.ts';
import { Rows } from './rows.ts';

const SAMPLE_ROWS = 20_000;
const MOST_BYTES = 128 << 20;
const [FEWEST_GROUPS, MOST_GROUPS] = [32, 1024];

/** A row group's place on a line along which one row is picked in each unit. */
interface Stretch {
  readonly group: SampledGroup;
  readonly start: number;
  /** The length of each of its rows. */
  readonly stride: number;
}

/** Rows from all over a table, in its order, each as likely to be picked as any other. */
export async function sampleRows(columns: readonly ColumnRef[], { visit, footers }: Survey): Promise<Rows> {
  const { table, environment } = visit;
  const groupBytes = sum(columns, ({ id }) => footers.columnBytes[id]) / footers.rowGroups;
  const count = Math.max(FEWEST_GROUPS, Math.min(MOST_GROUPS, Math.floor(MOST_BYTES / groupBytes)));
  const rowsPerPick = Math.max(1, footers.rows / SAMPLE_ROWS);
  let end = 0;
  const stretches = sampleOf(footers.groups, count, ({ weight, rows }) => weight * rows).map(({ item, weight }) => {
    const stretch = { group: item, start: end, stride: (weight * item.weight) / rowsPerPick };
    end += item.rows * stretch.stride;
    return stretch;
  });

  const { settings, storage } = environment;
  const spec = scanOfColumns(columns);
  const profile = newScanProfile();
  const planner = new FilePlanner(table, ScanShape.of(spec, settings), environment, profile);
  const readFile = async (inFile: readonly Stretch[]): Promise<Value[][]> => {
    const tasks = await planner.tasksOf(inFile[0].group.file.listed);
    const reader = new TaskReader(
      spec,
      settings,
      () => storage,
      (range) => fetchRange(range, storage),
    );
    const picked: Value[][] = [];
    for (const stretch of inFile) await reader.read(tasks[stretch.group.position], picker(stretch, picked), profile);
    return picked;
  };
  const byFile = groupedBy(stretches, ({ group }) => group.file);
  return new Rows(columns, (await visit.readEach(byFile, ([{ group }]) => group.file.path, readFile)).flat());
}

function picker({ start, stride }: Stretch, into: Value[][]): BatchConsumer {
  let position = start;
  let pick = Math.floor(start);
  if (pickPoint(pick) < start) pick++;
  const push = ({ length, columns }: Batch): void => {
    const rows: number[] = [];
    for (; pickPoint(pick) < position + length * stride; pick++) {
      rows.push(Math.min(length - 1, Math.floor((pickPoint(pick) - position) / stride)));
    }
    position += length * stride;
    const vectors = columns.map((vector) => own(take(vector, Int32Array.from(rows))));
    for (const row of rows.keys()) into.push(vectors.map((vector) => valueAt(vector, row)));
  };
  return { push, done: false, mostRows: (available) => available, pause: yieldIfDue };
}
