import { type ColumnRef, CoppiceError, type Expr, nameKey, suggestName } from '@coppice/core';
import type { Identifier, NamedWindow, WindowSpec, WindowSyntax } from '@coppice/sql';
import type { PlanningContext } from '../../logical/context.ts';
import { randomOperands } from '../../logical/extraction.ts';
import type { WindowBinder, WindowUse } from '../expressions/environment.ts';
import type { RowStep } from '../queries/row-steps.ts';

/** The named windows of one SELECT, and the calls that its clauses make. */
export class Windows implements WindowBinder {
  readonly #named = new Map<string, NamedWindow>();
  readonly #steps: RowStep[] = [];

  constructor(named: readonly NamedWindow[] = []) {
    for (const window of named) {
      const { text, span } = window.name;
      if (this.#named.has(nameKey(text))) {
        const code = 'INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION';
        throw new CoppiceError({ code, message: `Two windows are named "${text}".`, span, hint: 'Rename one.' });
      }
      this.#named.set(nameKey(text), window);
    }
  }

  /** One for each call, after those of the calls and the random operands inside it. */
  get steps(): readonly RowStep[] {
    return this.#steps;
  }

  resolve(over: WindowSyntax): WindowSpec {
    const window = over.kind === 'window' ? over : this.#definition(over.name);
    if (window.kind === 'window') return window;
    const original = this.#definition(window.name);
    if (original.kind === 'window') return original;
    throw new CoppiceError({
      code: 'INVALID_SQL_SYNTAX.INVALID_WINDOW_REFERENCE',
      message: `"${window.name.text}" is itself only another name for a window.`,
      span: window.span,
      hint: 'Name the window that has the definition.',
    });
  }

  add({ partition, order, column, call }: WindowUse): ColumnRef {
    this.#steps.push({ kind: 'window', partition, order, calls: [{ column, call }] });
    return column;
  }

  steady(operand: Expr, context: PlanningContext): Expr {
    const drawn = randomOperands(context);
    const column = drawn.columnFor(operand);
    if (column !== operand) this.#steps.push({ kind: 'project', items: drawn.items });
    return column;
  }

  #definition({ text, span }: Identifier): WindowSyntax {
    const found = this.#named.get(nameKey(text));
    if (found) return found.window;
    const names = [...this.#named.values()].map(({ name }) => name.text);
    throw new CoppiceError({
      code: 'MISSING_WINDOW_SPECIFICATION',
      message: `There is no window named "${text}".`,
      span,
      hint: names.length > 0 ? suggestName(text, names, 'Windows here') : `Define it with WINDOW ${text} AS (...).`,
    });
  }
}
