import type { EvalContext } from '@coppice/core';

export interface RenderOptions extends EvalContext {
  /** In CSV, defuse text that a spreadsheet would run as a formula. */
  readonly escapeFormulas: boolean;
  /** In a table, the most characters that a value may take. */
  readonly truncate?: number;
}
