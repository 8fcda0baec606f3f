import type { Outcome } from '../../session/outcome.ts';
import { csv } from './csv.ts';
import { json, jsonLines } from './json.ts';
import type { RenderOptions } from './options.ts';
import { table } from './table.ts';

export const TEXT_FORMATS = ['table', 'csv', 'json', 'jsonl'] as const;
export const FORMATS = [...TEXT_FORMATS, 'arrow'] as const;
export type Format = (typeof FORMATS)[number];

/** The pieces of a result in a format, made as its batches arrive. */
export async function* render(
  format: Format,
  outcome: Outcome,
  options: RenderOptions,
): AsyncGenerator<string | Uint8Array> {
  // Arrow is slow to load, and only this format needs it.
  const renderer =
    format === 'arrow' ? (await import('./arrow.ts')).arrowStream : { table, csv, json, jsonl: jsonLines }[format];
  yield* renderer(outcome, options);
}
