import { type Batch, type EvalContext, sliceBatch } from '@coppice/core';
import { invalidArgument } from '../api/arguments.ts';
import { type ActionOptions, checkRunOptions } from '../api/running.ts';
import { table } from '../cli/formats/table.ts';
import type { Outcome } from '../session/outcome.ts';
import { isRecord } from '../values/infer.ts';
import { ACTION_OPTIONS } from './plans/runner.ts';
import { checkCount } from './steps.ts';

// What `show` is asked for, and the text that it prints.

const USUAL_COUNT = 20;
/** What `true` stands for in Spark. */
const USUAL_WIDTH = 20;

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

/** The outcome may have one row more than is shown, which tells that there are others. */
export async function tableText(outcome: Outcome, request: ShowRequest, context: EvalContext): Promise<string> {
  const { count, width, options } = request;
  let seen = 0;
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of outcome.batches) {
      if (seen < count) yield sliceBatch(batch, 0, Math.min(batch.length, count - seen));
      seen += batch.length;
    }
  }
  const rendering = { ...context, escapeFormulas: false, truncate: width };
  let text = '';
  for await (const part of table({ fields: outcome.fields, batches: batches() }, rendering, options.signal))
    text += part;
  return text.trimEnd() + (seen > count ? ' shown, and there are more' : '');
}
