import { CoppiceError } from '@coppice/core';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, Numeral, Text } from '../lexer/tokens.ts';
import type { Expression, IntervalTerm, ParameterSyntax } from '../syntax/expression.ts';
import type { Rule } from './base.ts';
import { TypeGrammar } from './types.ts';

/** Literals and parameters. */
export abstract class LiteralGrammar extends TypeGrammar {
  protected literalAhead(): boolean {
    if (!this.at(1, Name)) return true;
    return this.at(1, 'NULL', 'TRUE', 'FALSE') || (this.at(2, Text) && !this.at(1, 'CASE')) || this.#intervalAhead();
  }

  /** `interval - 1` subtracts from a column, and `INTERVAL '1 day'` is a typed literal. */
  #intervalAhead(): boolean {
    if (!this.at(1, 'INTERVAL')) return false;
    return this.at(2, Numeral) || this.#termAt(2);
  }

  #termAt(distance: number): boolean {
    const amount = this.at(distance, '-', '+') ? distance + 1 : distance;
    return this.at(amount, Numeral, Text) && this.unitAt(amount + 1);
  }

  protected readonly literal: Rule<Expression> = this.rule('literal', () => {
    const start = this.start();
    return this.choose<Expression>(0, 'an expression', [
      {
        ALT: () => {
          const sign = this.accept(0, '-') ? '-' : '';
          return { kind: 'number', text: sign + this.take(Numeral).image, span: this.spanFrom(start) };
        },
      },
      { ALT: () => ({ kind: 'string', value: this.SUBRULE(this.text), span: this.spanFrom(start) }) },
      { ALT: () => ({ kind: 'null', span: spanOf(this.take('NULL')) }) },
      {
        ALT: () => ({ kind: 'boolean', value: this.oneOf(1, 'TRUE', 'FALSE') === 'TRUE', span: this.spanFrom(start) }),
      },
      { ALT: () => this.SUBRULE(this.parameter) },
      { GATE: () => this.#intervalAhead(), ALT: () => this.SUBRULE(this.interval) },
      {
        ALT: () => {
          const type = this.take(Name).image.toLowerCase();
          return { kind: 'typedLiteral', type, text: this.SUBRULE1(this.text), span: this.spanFrom(start) };
        },
      },
    ]);
  });

  protected readonly interval: Rule<Expression> = this.rule('interval', () => {
    const start = this.take('INTERVAL').startOffset;
    const terms = [this.SUBRULE(this.intervalTerm)];
    this.MANY({ GATE: () => this.#termAt(1), DEF: () => terms.push(this.SUBRULE1(this.intervalTerm)) });
    const to = this.after(0, ['TO'], () => this.SUBRULE(this.unit));
    return { kind: 'interval', terms, to, span: this.spanFrom(start) };
  });

  private readonly intervalTerm: Rule<IntervalTerm> = this.rule('intervalTerm', () => {
    const negated = this.OPTION(() => this.oneOf(0, '-', '+')) === '-';
    const amount = this.choose(1, 'a number', [
      { ALT: () => this.take(Numeral).image },
      { ALT: () => this.SUBRULE(this.text) },
    ]);
    return { negated, amount, unit: this.SUBRULE(this.unit) };
  });

  private readonly parameter: Rule<Expression> = this.rule('parameter', () => {
    const start = this.start();
    const key = this.choose<string | number>(0, 'a parameter', [
      {
        ALT: () => {
          this.take('?');
          return this.mentions.parameterCount;
        },
      },
      {
        ALT: () => {
          this.take(':');
          return this.SUBRULE(this.identifier).text;
        },
      },
    ]);
    const parameter: ParameterSyntax = { kind: 'parameter', key, span: this.spanFrom(start) };
    this.ACTION(() => {
      this.mentions = this.mentions.withParameter(parameter);
      if (typeof this.mentions.firstParameter?.key === typeof key) return;
      throw new CoppiceError({
        code: 'INVALID_QUERY_MIXED_QUERY_PARAMETERS',
        message: 'The statement has both named and positional parameters.',
        span: parameter.span,
        hint: 'Use only :name, or only ?.',
      });
    });
    return parameter;
  });
}
