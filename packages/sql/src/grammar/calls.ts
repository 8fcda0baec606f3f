import { unsupported } from '@coppice/core';
import type { IToken } from 'chevrotain';
import { unquoteName } from '../lexer/quoting.ts';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, Text } from '../lexer/tokens.ts';
import type { CallSyntax, Expression } from '../syntax/expression.ts';
import type { Rule } from './base.ts';
import { WindowGrammar } from './windows.ts';

const TRIM_FUNCTIONS = { BOTH: 'trim', LEADING: 'ltrim', TRAILING: 'rtrim' } as const;
const ADDS_UNITS = /^(?:timestampadd|date_?add)$/i;
const COUNTS_UNITS = /^(?:timestampdiff|date_?diff|timediff)$/i;

/** Function calls, and the special forms that look like them. */
export abstract class CallGrammar extends WindowGrammar {
  /** An expression without predicates such as IN, and without AND, OR and NOT. */
  protected abstract readonly value: Rule<Expression>;
  /** An expression that may have an alias. */
  abstract readonly namedExpression: Rule<Expression>;

  protected readonly callLike: Rule<Expression> = this.rule('callLike', () =>
    this.choose<Expression>(0, 'a function', [
      { ALT: () => this.SUBRULE(this.cast) },
      { GATE: () => this.queryAt(3), ALT: () => this.SUBRULE(this.exists) },
      { GATE: () => this.at(4, 'FROM'), ALT: () => this.SUBRULE(this.extract) },
      { GATE: () => this.#argumentsHold('FROM'), ALT: () => this.SUBRULE(this.trim) },
      { GATE: () => this.#argumentsHold('IN'), ALT: () => this.SUBRULE(this.position) },
      { GATE: () => this.#argumentsHold('PLACING'), ALT: () => this.SUBRULE(this.overlay) },
      {
        GATE: () => this.#named(/^substr(?:ing)?$/i) && this.#argumentsHold('FROM'),
        ALT: () => this.SUBRULE(this.substring),
      },
      { GATE: () => this.#takesUnit(), ALT: () => this.SUBRULE(this.unitCall) },
      { ALT: () => this.SUBRULE(this.call) },
    ]),
  );

  #named(pattern: RegExp): boolean {
    return pattern.test(this.LA(1).image);
  }

  /** The distances of the tokens between the parentheses of the next call, but not inside further ones. */
  *#argumentTokens(): Generator<number> {
    const end = this.pastParentheses(2) - 1;
    for (let at = 3; at < end; at = this.at(at, '(') ? this.pastParentheses(at) : at + 1) yield at;
  }

  #argumentsHold(keyword: 'FROM' | 'IN' | 'PLACING'): boolean {
    for (const distance of this.#argumentTokens()) if (this.at(distance, keyword)) return true;
    return false;
  }

  /** With two arguments, `datediff` and `date_add` are ordinary functions. */
  #takesUnit(): boolean {
    if (!this.#named(ADDS_UNITS) && !this.#named(COUNTS_UNITS)) return false;
    const commas = [...this.#argumentTokens()].filter((distance) => this.at(distance, ','));
    return commas.length === 2 && commas[0] === 4 && this.at(3, Name);
  }

  #callOf(token: IToken, name: string, args: readonly (Expression | undefined)[]): CallSyntax {
    const present = this.ACTION(() => args.filter((arg) => arg !== undefined));
    const span = this.spanFrom(token.startOffset);
    return { kind: 'call', name: { text: name, span: spanOf(token) }, args: present, span };
  }

  /** A name and its arguments, with nothing after them. */
  protected readonly plainCall: Rule<CallSyntax> = this.rule('plainCall', () => {
    const name = this.take(Name);
    this.take('(');
    const quantifier = this.OPTION({
      GATE: () => this.operandAt(2) || this.ahead(Name, '*', ')'),
      DEF: () => this.oneOf(0, 'DISTINCT', 'ALL'),
    });
    const args = this.OPTION1(() => this.list(0, this.argument)) ?? [];
    const ignoreNulls = this.accept(0, 'IGNORE', 'NULLS') || undefined;
    this.take(')');
    return { ...this.#callOf(name, unquoteName(name), args), distinct: quantifier === 'DISTINCT', ignoreNulls };
  });

  private readonly argument: Rule<Expression> = this.rule('argument', () => {
    if (this.ahead(Name, '=>')) {
      throw unsupported('named arguments', spanOf(this.LA(1)), 'Pass the arguments by position.');
    }
    return this.SUBRULE(this.namedExpression);
  });

  private readonly call: Rule<Expression> = this.rule('call', () => {
    const start = this.start();
    const call = this.SUBRULE(this.plainCall);
    const withinGroup = this.after(0, ['WITHIN', 'GROUP', '('], () => {
      this.take('ORDER');
      this.take('BY');
      const items = this.list(0, this.sortItem);
      this.take(')');
      return items;
    });
    const filter = this.after(1, ['FILTER', '('], () => {
      this.take('WHERE');
      const condition = this.SUBRULE(this.expression);
      this.take(')', 1);
      return condition;
    });
    const ignores = this.accept(2, 'IGNORE', 'NULLS');
    const respects = this.acceptIf(3, () => !ignores && this.ahead('RESPECT', 'NULLS'), 'RESPECT', 'NULLS');
    const ignoreNulls = ignores || (respects ? false : call.ignoreNulls);
    const over = this.OPTION({
      GATE: () => this.operandAt(2),
      DEF: () => {
        this.take('OVER');
        return this.SUBRULE(this.window);
      },
    });
    return { ...call, withinGroup, filter, ignoreNulls, over, span: this.spanFrom(start) };
  });

  private readonly cast: Rule<Expression> = this.rule('cast', () => {
    const start = this.start();
    const mode = this.oneOf(0, 'CAST', 'TRY_CAST') === 'CAST' ? 'ansi' : 'try';
    this.take('(');
    const input = this.SUBRULE(this.expression);
    this.take('AS');
    const type = this.SUBRULE(this.dataType);
    this.take(')');
    return { kind: 'cast', input, type, mode, span: this.spanFrom(start) };
  });

  private readonly exists: Rule<Expression> = this.rule('exists', () => {
    const start = this.take('EXISTS').startOffset;
    this.take('(');
    const query = this.SUBRULE(this.query);
    this.take(')');
    return { kind: 'exists', query, span: this.spanFrom(start) };
  });

  /** A bare word that a function receives as a string. */
  private readonly wordArgument: Rule<Expression> = this.rule('wordArgument', () => {
    const start = this.start();
    const value = this.choose(0, 'a unit such as DAY or MONTH', [
      { ALT: () => this.SUBRULE(this.identifier).text },
      { GATE: () => this.at(1, Text), ALT: () => this.SUBRULE(this.text) },
    ]);
    return { kind: 'string', value, span: this.spanFrom(start) };
  });

  private readonly extract: Rule<Expression> = this.rule('extract', () => {
    const name = this.take('EXTRACT');
    this.take('(');
    const field = this.SUBRULE(this.wordArgument);
    this.take('FROM');
    const source = this.SUBRULE(this.value);
    this.take(')');
    return this.#callOf(name, 'extract', [field, source]);
  });

  private readonly unitCall: Rule<Expression> = this.rule('unitCall', () => {
    const name = this.take(Name);
    this.take('(');
    const unit = this.SUBRULE(this.wordArgument);
    this.take(',');
    const args = this.list(0, this.value);
    this.take(')');
    return this.#callOf(name, ADDS_UNITS.test(name.image) ? 'timestampadd' : 'timestampdiff', [unit, ...args]);
  });

  private readonly trim: Rule<Expression> = this.rule('trim', () => {
    const name = this.take('TRIM');
    this.take('(');
    const side = this.OPTION(() => this.oneOf(0, 'BOTH', 'LEADING', 'TRAILING'));
    const characters = this.OPTION1({ GATE: () => !this.at(1, 'FROM'), DEF: () => this.SUBRULE(this.value) });
    this.take('FROM');
    const source = this.SUBRULE1(this.value);
    this.take(')');
    return this.ACTION(() => this.#callOf(name, TRIM_FUNCTIONS[side ?? 'BOTH'], [characters, source]));
  });

  private readonly position: Rule<Expression> = this.rule('position', () => {
    const name = this.take('POSITION');
    this.take('(');
    const sought = this.SUBRULE(this.value);
    this.take('IN');
    const source = this.SUBRULE1(this.value);
    this.take(')');
    return this.#callOf(name, 'locate', [sought, source]);
  });

  private readonly substring: Rule<Expression> = this.rule('substring', () => {
    const name = this.take(Name);
    this.take('(');
    const source = this.SUBRULE(this.value);
    return this.#callOf(name, 'substring', [source, ...this.#fromFor()]);
  });

  private readonly overlay: Rule<Expression> = this.rule('overlay', () => {
    const name = this.take('OVERLAY');
    this.take('(');
    const source = this.SUBRULE(this.value);
    this.take('PLACING');
    const replacement = this.SUBRULE1(this.value);
    return this.#callOf(name, 'overlay', [source, replacement, ...this.#fromFor()]);
  });

  /** The `FROM position [FOR length])` that ends SUBSTRING and OVERLAY. */
  #fromFor(): (Expression | undefined)[] {
    this.take('FROM');
    const position = this.SUBRULE2(this.value);
    const length = this.after(0, ['FOR'], () => this.SUBRULE3(this.value));
    this.take(')');
    return [position, length];
  }
}
