import { stat, writeFile } from 'node:fs/promises';
import { CoppiceError } from '@coppice/core';
import { realLocation, resolveLocation } from '@coppice/storage';
import { type ExplainedQuery, reportPage } from '../report/report-page.ts';
import type { Explanation } from '../session/explain.ts';

/** Gathers the queries of `explain --html`, for one page about them all. */
export class HtmlReport {
  readonly #path: string;
  readonly #queries: ExplainedQuery[] = [];

  /** A slip of the hand must not put the page in place of the script, or of data. */
  static async at(path: string, scripts: readonly string[]): Promise<HtmlReport> {
    const page = resolveLocation(path);
    const former = await stat(page).catch(() => undefined);
    if (!former?.isFile() || former.size === 0) return new HtmlReport(page);
    const target = await realLocation(page);
    const isScript = (await Promise.all(scripts.map((script) => realLocation(resolveLocation(script))))).includes(
      target,
    );
    if (!isScript && /\.html?$/i.test(target)) return new HtmlReport(page);
    const message = `The page would overwrite ${path}, which is ${isScript ? 'the script' : 'not named as a page is'}.`;
    const hint = 'Give --html a new file, or an earlier page that ends in .html.';
    throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, path, hint });
  }

  private constructor(path: string) {
    this.#path = path;
  }

  async add(sql: string, explain: () => Promise<Explanation>): Promise<Explanation> {
    const started = performance.now();
    const explanation = await explain();
    this.#queries.push({ sql, explanation, milliseconds: performance.now() - started });
    return explanation;
  }

  async write(): Promise<void> {
    const path = this.#path;
    await writeFile(path, await reportPage(this.#queries)).catch((cause: Error) => {
      const message = `The page ${path} cannot be written: ${cause.message}.`;
      const hint = 'Give --html a file in a folder that exists.';
      throw new CoppiceError({ code: 'IO_ERROR', message, path, hint }, { cause });
    });
  }
}
