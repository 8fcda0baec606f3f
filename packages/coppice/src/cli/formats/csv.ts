import { atOnce } from '@coppice/core';
import type { Outcome } from '../../session/outcome.ts';
import { textRows } from './cells.ts';
import type { RenderOptions } from './options.ts';

/** Text that a spreadsheet would run. A signed number is only a number there. */
const FORMULA = /^(?![+-]\d+(\.\d+)?$)[=+\-@\t\r]/;

/** RFC 4180 quoting. NULL is an empty field, and the empty string is `""`. */
export async function* csv({ fields, batches }: Outcome, options: RenderOptions): AsyncGenerator<string> {
  const asText = (text: string): string => quoted(options.escapeFormulas && FORMULA.test(text) ? `'${text}` : text);
  const writers = fields.map(({ type }) => (type.kind === 'string' ? asText : quoted));
  const line = (cells: readonly (string | null)[]): string =>
    `${cells.map((cell, column) => (cell === null ? '' : writers[column](cell))).join(',')}\n`;

  yield `${fields.map((field) => asText(field.name)).join(',')}\n`;
  for await (const batch of batches)
    yield atOnce(textRows(fields, batch, options))
      .map(line)
      .join('');
}

function quoted(text: string): string {
  return text === '' || /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
