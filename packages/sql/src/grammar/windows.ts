import type { FrameBound, SortItem, WindowFrame, WindowSyntax } from '../syntax/expression.ts';
import type { NamedWindow } from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { LiteralGrammar } from './literals.ts';

/** Sort keys and windows. */
export abstract class WindowGrammar extends LiteralGrammar {
  protected readonly sortItem: Rule<SortItem> = this.rule('sortItem', () => {
    const expression = this.SUBRULE(this.expression);
    const descending = this.OPTION(() => this.oneOf(0, 'ASC', 'DESC')) === 'DESC';
    const nulls = this.after(0, ['NULLS'], () => this.oneOf(1, 'FIRST', 'LAST'));
    return { expression, descending, nullsFirst: nulls ? nulls === 'FIRST' : !descending };
  });

  protected readonly windowClause: Rule<readonly NamedWindow[]> = this.rule('windowClause', () => {
    this.take('WINDOW');
    return this.list(0, this.namedWindow);
  });

  private readonly namedWindow: Rule<NamedWindow> = this.rule('namedWindow', () => {
    const name = this.SUBRULE(this.identifier);
    this.take('AS');
    return { name, window: this.SUBRULE(this.window) };
  });

  protected readonly window: Rule<WindowSyntax> = this.rule('window', () => {
    const start = this.start();
    return this.choose<WindowSyntax>(0, 'a window', [
      {
        GATE: () => this.at(1, '(') && (this.at(2, ')') || !this.at(3, ')')),
        ALT: () => this.SUBRULE(this.windowSpec),
      },
      { ALT: () => ({ kind: 'namedWindow', name: this.SUBRULE(this.identifiers)[0], span: this.spanFrom(start) }) },
    ]);
  });

  private readonly windowSpec: Rule<WindowSyntax> = this.rule('windowSpec', () => {
    const start = this.take('(').startOffset;
    const partitionBy = this.OPTION(() => {
      this.oneOf(0, 'PARTITION', 'DISTRIBUTE', 'CLUSTER');
      this.take('BY');
      return this.list(0, this.expression);
    });
    const orderBy = this.OPTION1(() => {
      this.oneOf(1, 'ORDER', 'SORT');
      this.take('BY', 1);
      return this.list(1, this.sortItem);
    });
    const frame = this.OPTION2(() => this.SUBRULE(this.frame));
    this.take(')');
    return {
      kind: 'window',
      partitionBy: partitionBy ?? [],
      orderBy: orderBy ?? [],
      frame,
      span: this.spanFrom(start),
    };
  });

  private readonly frame: Rule<WindowFrame> = this.rule('frame', () => {
    const unit = this.oneOf(0, 'ROWS', 'RANGE') === 'ROWS' ? 'rows' : 'range';
    return this.choose<WindowFrame>(1, 'the bounds of a frame', [
      {
        ALT: () => {
          this.take('BETWEEN');
          const start = this.SUBRULE(this.frameBound);
          this.take('AND');
          return { unit, start, end: this.SUBRULE1(this.frameBound) };
        },
      },
      { ALT: () => ({ unit, start: this.SUBRULE2(this.frameBound), end: { side: 'current' } }) },
    ]);
  });

  private readonly frameBound: Rule<FrameBound> = this.rule('frameBound', () =>
    this.choose<FrameBound>(0, 'UNBOUNDED, CURRENT ROW or an offset', [
      {
        ALT: () => {
          this.take('CURRENT');
          this.take('ROW');
          return { side: 'current' };
        },
      },
      {
        ALT: () => {
          this.take('UNBOUNDED');
          return { side: this.SUBRULE(this.frameSide) };
        },
      },
      { ALT: () => ({ offset: this.SUBRULE(this.expression), side: this.SUBRULE1(this.frameSide) }) },
    ]),
  );

  private readonly frameSide: Rule<FrameBound['side']> = this.rule('frameSide', () =>
    this.oneOf(0, 'PRECEDING', 'FOLLOWING') === 'PRECEDING' ? 'preceding' : 'following',
  );
}
