import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { throwIfCancelled } from '@coppice/core';
import { parseStatement, type Statement } from '@coppice/sql';
import type { ExplainMode, Explanation } from '../session/explain.ts';
import type { Outcome } from '../session/outcome.ts';
import type { Session, StatementOptions } from '../session/session.ts';
import { type Format, render } from './formats/index.ts';
import type { HtmlReport } from './html-report.ts';
import { closeOnInterrupt, openSession, type SessionFlags } from './open-session.ts';
import { ProgressBar } from './progress-bar.ts';
import { RequiredPruning } from './required-pruning.ts';
import { forEachStatement, readScripts } from './script.ts';
import { output, printable } from './terminal.ts';

export interface ScriptFlags extends SessionFlags {
  readonly file?: readonly string[];
  readonly param?: readonly (readonly [string, string])[];
  readonly format?: Format;
  readonly escapeFormulas?: boolean;
}

interface ExplainFlags extends ScriptFlags {
  readonly mode: ExplainMode;
  readonly analyze?: boolean;
  readonly html?: string;
  readonly requirePruning?: readonly string[];
}

/** A statement's outcome, and its text where that reads better than a table of one cell. */
type Answer = Outcome & { readonly text?: string };

/** What a command makes of one statement. */
export type Answerer = (session: Session, statement: string, options: StatementOptions) => Promise<Answer>;

export async function queryCommand(sql: string | undefined, flags: ScriptFlags): Promise<void> {
  await runScript(sql, flags, queryAnswerer(flags.format));
}

export function queryAnswerer(format: Format | undefined): Answerer {
  return (session, statement, options) =>
    parseStatement(statement).kind === 'explain' && format === 'table'
      ? session.explain(statement, 'simple', false, options)
      : session.run(statement, options);
}

export async function explainCommand(sql: string | undefined, flags: ExplainFlags): Promise<void> {
  const { format = 'table', analyze = false } = flags;
  const report = flags.html === undefined ? undefined : await htmlReport(flags.html, flags.file);
  const required = flags.requirePruning && new RequiredPruning(flags.requirePruning);
  const session = await runScript(sql, flags, async (session, statement, options) => {
    const mode = format === 'json' ? 'json' : flags.mode;
    const explain = (): Promise<Explanation> =>
      session.explain(statement, mode, analyze, { ...options, mapsDirectories: report !== undefined });
    const explanation = await (report ? report.add(statement, explain) : explain());
    required?.add(statement, explanation);
    return format === 'table' || format === 'json' ? explanation : { ...explanation, text: undefined };
  });
  await report?.write();
  await required?.check(session);
}

async function htmlReport(path: string, scripts: readonly string[] = []): Promise<HtmlReport> {
  return (await import('./html-report.ts')).HtmlReport.at(path, scripts);
}

export async function runScript(
  sql: string | undefined,
  flags: ScriptFlags,
  answer: (session: Session, statement: string, options: StatementOptions, isLast: boolean) => Promise<Answer>,
): Promise<Session> {
  const scripts = await readScripts(sql, flags.file);
  const session = await openSession(flags);
  const signal = closeOnInterrupt(session);
  for (const script of scripts) {
    await forEachStatement(script, (statement, endsScript) => {
      const isLast = endsScript && script === scripts.at(-1);
      // Echoing a setting before a query would spoil that query's CSV or JSON.
      return runStatement(session, statement, { ...flags, signal, echoesSettings: isLast }, (...args) =>
        answer(...args, isLast),
      );
    });
  }
  return session;
}

/** Prints one statement's answer and warnings, with a progress bar meanwhile. */
export async function runStatement(
  session: Session,
  statement: string,
  flags: ScriptFlags & { readonly echoesSettings: boolean; readonly signal?: AbortSignal },
  answer: Answerer,
): Promise<void> {
  throwIfCancelled(flags.signal);
  const bar = process.stderr.isTTY ? new ProgressBar(process.stderr) : undefined;
  try {
    // These take effect under any command.
    const changesSession = affectsOnlySession(parseStatement(statement));
    const params = Object.fromEntries(flags.param ?? []);
    const options = { params, signal: flags.signal, onProgress: bar?.update.bind(bar) };
    const outcome: Answer = await (changesSession
      ? session.run(statement, options)
      : answer(session, statement, options));
    const isSilent = outcome.fields.length === 0 || (changesSession && !flags.echoesSettings);
    // A write has committed by now, and must not be reported as cancelled.
    const signal = outcome.written ? undefined : flags.signal;
    // A statement ends only once its batches are read.
    if (isSilent) for await (const _ of outcome.batches);
    else await print(chunksOf(outcome, flags, session.timeZone), bar, signal);
    bar?.stop();
    for (const warning of outcome.warnings()) process.stderr.write(`Warning: ${printable(warning)}\n`);
  } finally {
    bar?.stop();
  }
}

export function affectsOnlySession(statement: Statement): boolean {
  if (statement.kind === 'set') return statement.value !== undefined;
  return statement.kind === 'createView' ? statement.temporary : statement.kind === 'reset' || statement.kind === 'use';
}

type Chunks = AsyncIterable<string | Uint8Array> | Iterable<string>;

function chunksOf(answer: Answer, { format = 'table', escapeFormulas = true }: ScriptFlags, timeZone: string): Chunks {
  if (answer.text !== undefined) return [`${printable(answer.text.trimEnd(), '\n')}\n`];
  return render(format, answer, { timeZone, escapeFormulas });
}

/** Output is held back up to this size, so that a query which fails prints no part of an answer. */
const HELD_BYTES = 16 << 20;

async function print(chunks: Chunks, bar: ProgressBar | undefined, signal?: AbortSignal): Promise<void> {
  const held: (string | Uint8Array)[] = [];
  let size = 0;
  const flush = async (): Promise<void> => {
    if (process.stdout.isTTY) bar?.stop();
    for (const chunk of held.splice(0)) {
      // A terminal is written to synchronously, and Ctrl-C is seen only when the event loop turns.
      if (signal) await setImmediate();
      throwIfCancelled(signal);
      if (!process.stdout.write(chunk))
        await once(process.stdout, 'drain', { signal }).finally(() => throwIfCancelled(signal));
    }
  };
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      size += chunk.length;
      if (size > HELD_BYTES) await flush();
    }
  } catch (error) {
    bar?.stop();
    if (size > HELD_BYTES && !output.isBroken)
      process.stderr.write('The query failed part of the way, so the output is incomplete.\n');
    throw error;
  }
  await flush();
}
