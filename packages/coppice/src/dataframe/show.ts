import { type EvalContext, type Field, forEachInSteps, inTurns, mapInSteps, STRING, type Value } from '@coppice/core';
import { invalidArgument } from '../api/arguments.ts';
import { type ActionOptions, checkRunOptions } from '../api/running.ts';
import { textRows } from '../cli/formats/cells.ts';
import { table } from '../cli/formats/table.ts';
import { printable } from '../cli/terminal.ts';
import { type Outcome, rowsOutcome } from '../session/outcome.ts';
import { isRecord } from '../values/infer.ts';
import { ACTION_OPTIONS } from './plans/runner.ts';
import { checkCount } from './steps.ts';

// What `show` is asked for, and the text that it prints.

const USUAL_COUNT = 20;
/** What `true` stands for in Spark. */
const USUAL_WIDTH = 20;
const ELLIPSIS = '...';

type Rows = readonly (readonly Value[])[];

export interface ShowOptions extends ActionOptions {
  /** The most characters that a value may take: 20 for `true`, and no limit for `false` or 0. */
  readonly truncate?: boolean | number;
}

interface ShowRequest {
  readonly count: number;
  readonly width: number;
  readonly options: ActionOptions;
}

/** Reads a count, then `truncate`, then options, of which any may be left out. */
export function showRequest(args: readonly unknown[]): ShowRequest {
  const rest = [...args];
  const count = (typeof rest[0] === 'boolean' || isRecord(rest[0]) ? undefined : rest.shift()) ?? USUAL_COUNT;
  const positional = isRecord(rest[0]) ? undefined : rest.shift();
  const given: ShowOptions = rest[0] ?? {};
  checkCount(count);
  checkRunOptions('show', given, [...ACTION_OPTIONS, 'truncate']);
  const { truncate = positional ?? false, ...options } = given;
  return { count, width: widthOf(truncate), options };
}

function widthOf(truncate: unknown): number {
  if (typeof truncate === 'boolean') return truncate ? USUAL_WIDTH : Infinity;
  if (typeof truncate === 'number' && Number.isInteger(truncate)) return truncate > 0 ? truncate : Infinity;
  throw invalidArgument('truncate', 'true, false or a number of characters', truncate);
}

export async function tableText(
  fields: readonly Field[],
  rows: Rows,
  width: number,
  context: EvalContext,
  signal?: AbortSignal,
): Promise<string> {
  const shown = width === Infinity ? rowsOutcome(fields, rows) : await narrowed(fields, rows, width, context, signal);
  let text = '';
  for await (const part of table(shown, { ...context, escapeFormulas: false }, signal)) text += part;
  return text.trimEnd();
}

/** A column that has a value too wide becomes text. The others keep their types, and so their alignment. */
async function narrowed(
  fields: readonly Field[],
  rows: Rows,
  width: number,
  context: EvalContext,
  signal?: AbortSignal,
): Promise<Outcome> {
  const cutColumns = new Set<number>();
  const cutCell = (cell: string | null, column: number): string => {
    const whole = printable(cell ?? 'NULL');
    const text = shortened(whole, width);
    if (text !== whole) cutColumns.add(column);
    return text;
  };
  const texts: string[][] = [];
  for await (const batch of rowsOutcome(fields, rows).batches) {
    const cells = await inTurns(textRows(fields, batch, context), signal);
    const cutting = forEachInSteps(cells, (row) => texts.push(row.map(cutCell)));
    await inTurns(cutting, signal);
  }
  const mixed = mapInSteps([...rows.keys()], (row) =>
    rows[row].map((value, column) => (cutColumns.has(column) ? texts[row][column] : value)),
  );
  const shown = fields.map((field, column) => (cutColumns.has(column) ? { ...field, type: STRING } : field));
  return rowsOutcome(shown, await inTurns(mixed, signal));
}

/** Counts code points, so that no surrogate pair is split. */
function shortened(text: string, width: number): string {
  const start = Array.from(text.slice(0, 2 * width + 1));
  if (start.length <= width) return text;
  const mark = width > ELLIPSIS.length ? ELLIPSIS : '';
  return start.slice(0, width - mark.length).join('') + mark;
}
