import { forEachInSteps, inTurns, isNumeric, mapInSteps, type Steps } from '@coppice/core';
import type { Outcome } from '../../session/outcome.ts';
import { printable } from '../terminal.ts';
import { textRows } from './cells.ts';
import type { RenderOptions } from './options.ts';

/** Column widths come from this many rows. A longer value further down is shown whole, out of line. */
const MEASURED_ROWS = 10_000;
const ELLIPSIS = '...';

type Cells = readonly string[];

/** A ruled table for people, with numbers aligned right. */
export async function* table(
  { fields, batches }: Pick<Outcome, 'fields' | 'batches'>,
  options: RenderOptions,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const header = fields.map((field) => printable(field.name));
  const alignRight = fields.map((field) => isNumeric(field.type));
  let waiting: Cells[] = [];
  let grid: Grid | undefined;
  let count = 0;

  const flush = async (): Promise<[Grid, string]> => {
    const width = await widthFunction([header, ...waiting], signal);
    const current = grid ?? new Grid(await inTurns(widthsOf([header, ...waiting], width), signal), alignRight);
    const top = grid ? '' : current.rule() + current.line(header, width) + current.rule();
    const lines = mapInSteps(waiting, (cells) => current.line(cells, width));
    const text = top + (await inTurns(lines, signal)).join('');
    [grid, waiting] = [current, []];
    return [current, text];
  };

  for await (const batch of batches) {
    const rows = await inTurns(textRows(fields, batch, options), signal);
    const printing = forEachInSteps(rows, (cells) => waiting.push(cells.map((cell) => printed(cell, options))));
    await inTurns(printing, signal);
    count += batch.length;
    if (count >= MEASURED_ROWS) yield (await flush())[1];
  }
  const [finalGrid, rest] = await flush();
  yield `${rest}${count > 0 ? finalGrid.rule() : ''}${count} ${count === 1 ? 'row' : 'rows'}\n`;
}

/** Counts code points, so that no surrogate pair is split. */
function printed(cell: string | null, { truncate = Infinity }: RenderOptions): string {
  const text = printable((cell ?? 'NULL').slice(0, 2 * truncate + 1));
  if (text.length <= truncate) return text;
  const characters = Array.from(text);
  if (characters.length <= truncate) return text;
  const mark = truncate > ELLIPSIS.length ? ELLIPSIS : '';
  return characters.slice(0, truncate - mark.length).join('') + mark;
}

type Width = (text: string) => number;

/** Measuring wide and combining characters needs Unicode tables, which plain ASCII should not wait for. */
async function widthFunction(rows: readonly Cells[], signal: AbortSignal | undefined): Promise<Width> {
  const areAscii = mapInSteps(rows, (cells) => cells.every((cell) => /^[ -~]*$/.test(cell)));
  return (await inTurns(areAscii, signal)).every(Boolean)
    ? (text) => text.length
    : (await import('string-width')).default;
}

function* widthsOf(rows: readonly Cells[], width: Width): Steps<number[]> {
  const widths = rows[0].map(() => 0);
  yield* forEachInSteps(rows, (cells) => {
    for (const [column, cell] of cells.entries()) widths[column] = Math.max(widths[column], width(cell));
  });
  return widths;
}

class Grid {
  readonly #widths: readonly number[];
  readonly #alignRight: readonly boolean[];

  constructor(widths: readonly number[], alignRight: readonly boolean[]) {
    this.#widths = widths;
    this.#alignRight = alignRight;
  }

  rule(): string {
    return `+${this.#widths.map((width) => '-'.repeat(width + 2)).join('+')}+\n`;
  }

  line(cells: Cells, width: Width): string {
    const padded = cells.map((cell, column) => {
      const padding = ' '.repeat(Math.max(0, this.#widths[column] - width(cell)));
      return this.#alignRight[column] ? padding + cell : cell + padding;
    });
    return `| ${padded.join(' | ')} |\n`;
  }
}
