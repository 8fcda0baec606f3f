import {
  ASCENDING,
  type Batch,
  constantVector,
  own,
  ownBatch,
  pauseOrStop,
  rowsWhere,
  sliceBatch,
  takeBatch,
  type Vector,
  windowFunction,
  withScratch,
} from '@coppice/core';
import { footprintOf, loadPiece, type Piece, piecesBetween } from '../exchange/piece.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import type { Task } from '../pipeline/pipeline.ts';
import { rowOrdering } from '../sorting/row-order.ts';
import { columnsAt, type Operand, WindowOperands, type WindowSpec } from '../windows/operands.ts';
import { frameAccumulator, type Outside, type Reach } from '../windows/stretch.ts';
import type { ExecutionContext } from './context.ts';
import { fill, flowOfPieces } from './shares.ts';
import { sortFlow } from './sort.ts';

type ShareTask = Extract<Task, { kind: 'share' }>;

/** Some whole partitions if it has one cut, and otherwise one partition. Its first cut is its start. */
interface Section {
  readonly cuts: { readonly row: number; readonly tiesBefore: number }[];
  end: number;
}

const STRETCHES_PER_ALLOWANCE = 2;

/** Sorts a share that is too large for a task, and cuts its large partitions into stretches that can be computed alone. */
export async function* stretchTasks(
  window: WindowSpec,
  pieces: readonly Piece[],
  reach: Reach,
  context: ExecutionContext,
): AsyncGenerator<ShareTask> {
  const operands = new WindowOperands(window);
  const { layout, partition, order } = operands;
  const keys = [
    ...partition.map((position) => ({ ...ASCENDING, expr: layout[position] })),
    ...order.map((position, i) => ({ ...window.order[i], expr: layout[position] })),
  ];
  const sorted = new Shuffle(window.id, context);
  if (keys.length > 0) {
    const flow = sortFlow(
      { id: window.id, keys, output: layout },
      flowOfPieces(pieces, layout, context),
      context,
      false,
    );
    await fill(sorted, flow, { kind: 'collect', inParcels: true }, context);
  }
  const rows = keys.length > 0 ? sorted.pieces : pieces;
  const between = piecesBetween(rows);
  const rowBytes = footprintOf(rows) / rows.reduce((sum, piece) => sum + piece.rows.length, 0);
  const size = Math.max(1, reach.rows, context.budget.allowance().taskBytes / STRETCHES_PER_ALLOWANCE / rowBytes);

  for (const { cuts, end } of await sectionsOf(rows, operands, reach.ties, size, context)) {
    const start = cuts[0].row;
    if (cuts.length === 1) {
      yield { kind: 'share', pieces: between(start, end) };
      continue;
    }
    const ends = [...cuts.slice(1).map(({ row }) => row), end];
    const froms = cuts.map(({ row }) => Math.max(start, row - reach.rows));
    const tos = ends.map((row) => Math.min(end, row + reach.rows));
    const earlier = froms.map((from, i) => between(froms[i - 1] ?? start, from));
    const later = tos.map((to, i) => between(to, tos[i + 1] ?? end));
    const befores = await runningStates(window, operands, 'start', earlier, context);
    const afters = (await runningStates(window, operands, 'end', later.toReversed(), context)).reverse();
    for (const [i, { row, tiesBefore }] of cuts.entries()) {
      const [from, to] = [froms[i], tos[i]];
      const outside = window.calls.map((_, call): Outside => ({ before: befores[i][call], after: afters[i][call] }));
      const place = { start: row - from, end: ends[i] - from, rowsBefore: from - start, rowsAfter: end - to };
      yield { kind: 'share', pieces: between(from, to), stretch: { ...place, tiesBefore, outside } };
    }
  }
  sorted.release();
}

/** Cuts sorted rows about every `size`, but with `keepsTies` never between two that tie. */
async function sectionsOf(
  pieces: readonly Piece[],
  { partition, order }: WindowOperands,
  keepsTies: boolean,
  size: number,
  { signal }: ExecutionContext,
): Promise<Section[]> {
  const sections: Section[] = [];
  let cuts: Section['cuts'] = [{ row: 0, tiesBefore: 0 }];
  let [row, ties, nextCut] = [0, 0, size];
  const endPartition = (): void => {
    const last = sections.at(-1);
    if (cuts.length === 1 && last?.cuts.length === 1 && row - last.cuts[0].row <= size) last.end = row;
    else sections.push({ cuts, end: row });
    [cuts, ties, nextCut] = [[{ row, tiesBefore: 0 }], 0, row + size];
  };
  /** Passes the rows `from` up to `to` of `rows`, each of which follows the row `shift` away in `earlier`. */
  const pass = (rows: Batch, from: number, to: number, earlier: Batch, shift: number): void => {
    const [comparePartitions, compareOrder] = [partition, order].map((positions) =>
      rowOrdering(
        columnsAt(rows, positions),
        columnsAt(earlier, positions),
        positions.map(() => ASCENDING),
      ),
    );
    for (let at = from; at < to; at++, row++) {
      if (comparePartitions(at, at + shift) !== 0) {
        endPartition();
      } else if (!keepsTies || compareOrder(at, at + shift) !== 0) {
        ties++;
        if (row < nextCut) continue;
        cuts.push({ row, tiesBefore: ties });
        nextCut = row + size;
      }
    }
  };
  let previous: Batch | undefined;
  for (const piece of pieces) {
    withScratch(() => {
      const rows = loadPiece(piece);
      if (previous) pass(rows, 0, 1, previous, 0);
      else row++;
      pass(rows, 1, rows.length, rows, -1);
      previous = ownBatch(sliceBatch(rows, rows.length - 1, rows.length));
    });
    await pauseOrStop(signal);
  }
  endPartition();
  return sections;
}

/**
 * For each step and each aggregate that is unbounded on that side, the state of the rows of all steps so far.
 * The steps lead away from that end of the partition.
 */
async function runningStates(
  { calls }: WindowSpec,
  operands: WindowOperands,
  side: 'start' | 'end',
  steps: readonly (readonly Piece[])[],
  { signal }: ExecutionContext,
): Promise<(Vector[] | undefined)[][]> {
  const states: (Vector[] | undefined)[][] = [];
  for (const pieces of steps) {
    const accumulators = calls.map(({ call }) =>
      call.frame[side].kind === 'unbounded' && !windowFunction(call.name) ? frameAccumulator(call, 1) : undefined,
    );
    const mergeLastStep = (): void => {
      for (const [i, columns] of (states.at(-1) ?? []).entries())
        if (columns) accumulators[i]?.merge({ length: 1, columns, groups: 0 });
    };
    if (side === 'start') withScratch(mergeLastStep);
    for (const piece of accumulators.some(Boolean) ? pieces : []) {
      withScratch(() => {
        const rows = loadPiece(piece);
        for (const [i, accumulator] of accumulators.entries()) {
          const inputs = accumulator && inputsOf(rows, operands.calls[i].inputs, operands.calls[i].filter);
          if (inputs?.length) accumulator?.add({ ...inputs, groups: 0 });
        }
      });
      await pauseOrStop(signal);
    }
    if (side === 'end') withScratch(mergeLastStep);
    states.push(accumulators.map((accumulator) => accumulator?.state().map(own)));
  }
  return states;
}

function inputsOf(rows: Batch, inputs: readonly Operand[], filter: Operand | undefined): Batch {
  const column = (operand: Operand): Vector =>
    typeof operand === 'number' ? rows.columns[operand] : constantVector(operand.type, operand.value, rows.length);
  const all = { length: rows.length, columns: inputs.map(column) };
  return filter === undefined ? all : takeBatch(all, rowsWhere(column(filter)));
}
