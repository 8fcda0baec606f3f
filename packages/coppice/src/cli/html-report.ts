import { writeFile } from 'node:fs/promises';
import { CoppiceError } from '@coppice/core';
import { realLocation, resolveLocation } from '@coppice/storage';
import { type ExplainedQuery, reportPage } from '../report/report-page.ts';
import type { Explanation } from '../session/explain.ts';

/** Gathers the queries of `explain --html`, for one page about them all. */
export class HtmlReport {
  readonly #path: string;
  readonly #queries: ExplainedQuery[] = [];

  static async at(path: string, script: string | undefined): Promise<HtmlReport> {
    const page = resolveLocation(path);
    if (script !== undefined && (await realLocation(resolveLocation(script))) === (await realLocation(page))) {
      const message = `The page would overwrite the script ${script}.`;
      throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, path, hint: 'Give --html a file of its own.' });
    }
    return new HtmlReport(page);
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
