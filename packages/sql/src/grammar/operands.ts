import { unsupported } from '@coppice/core';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, Numeral } from '../lexer/tokens.ts';
import type { Expression, Identifier, UnarySyntax, WhenSyntax } from '../syntax/expression.ts';
import type { Rule } from './base.ts';
import { CallGrammar } from './calls.ts';

/** What binary operators join: a primary expression with its signs and suffixes. */
export abstract class OperandGrammar extends CallGrammar {
  protected readonly operand: Rule<Expression> = this.rule('operand', () => {
    const signs: [UnarySyntax['operator'], number][] = [];
    this.MANY({
      // The minus of a number is part of it, so that the smallest INT is an INT.
      GATE: () => this.at(1, '+', '~') || (this.at(1, '-') && !this.at(2, Numeral)),
      DEF: () => signs.push([this.oneOf(0, '-', '+', '~'), this.LA(0).startOffset]),
    });
    const start = this.start();
    let result = this.choose<Expression>(1, 'an expression', [
      { GATE: () => this.#lambdaAhead(), ALT: () => this.SUBRULE(this.lambda) },
      { GATE: () => this.operandAt(2), ALT: () => this.SUBRULE(this.caseExpression) },
      { GATE: () => this.literalAhead(), ALT: () => this.SUBRULE(this.literal) },
      { GATE: () => this.at(2, '('), ALT: () => this.SUBRULE(this.callLike) },
      { GATE: () => !this.#clauseAhead(), ALT: () => this.SUBRULE(this.nameOrStar) },
      { GATE: () => this.queryAt(2), ALT: () => this.SUBRULE(this.scalarQuery) },
      { ALT: () => this.SUBRULE(this.parenthesized) },
    ]);
    this.MANY1(() => {
      result = this.SUBRULE(this.suffix, { ARGS: [result, start] });
    });
    if (this.ahead('COLLATE', Name) && this.operandAt(2)) throw unsupported('COLLATE', spanOf(this.LA(1)));
    for (const [operator, from] of signs.reverse()) {
      result = { kind: 'unary', operator, input: result, span: this.spanFrom(from) };
    }
    return result;
  });

  #lambdaAhead(): boolean {
    return this.at(this.at(1, '(') ? this.pastParentheses(1) : 2, '->');
  }

  /** In `WHERE a AND ORDER BY b` an operand is missing. ORDER is not it. */
  #clauseAhead(): boolean {
    return this.at(1, 'ORDER', 'GROUP') && this.at(2, 'BY');
  }

  private readonly suffix = this.RULE(
    'suffix',
    (input: Expression, start: number): Expression =>
      this.choose<Expression>(0, 'an operator', [
        {
          ALT: () => {
            this.take('.');
            return { kind: 'field', input, name: this.SUBRULE(this.identifier), span: this.spanFrom(start) };
          },
        },
        {
          ALT: () => {
            this.take('[');
            const index = this.SUBRULE(this.expression);
            this.take(']');
            return { kind: 'subscript', input, index, span: this.spanFrom(start) };
          },
        },
        {
          ALT: () => {
            this.take('::');
            return { kind: 'cast', input, type: this.SUBRULE(this.dataType), mode: 'ansi', span: this.spanFrom(start) };
          },
        },
      ]),
  );

  private readonly nameOrStar: Rule<Expression> = this.rule('nameOrStar', () => {
    const start = this.start();
    return this.choose<Expression>(0, 'an expression', [
      { ALT: () => this.SUBRULE(this.star, { ARGS: [[], start] }) },
      {
        ALT: () => {
          const name = this.SUBRULE(this.dottedName);
          return this.after(0, ['.'], () => this.SUBRULE1(this.star, { ARGS: [name.parts, start] })) ?? name;
        },
      },
    ]);
  });

  private readonly star = this.RULE('star', (qualifier: readonly Identifier[], start: number): Expression => {
    this.take('*');
    const except = this.after(0, ['EXCEPT'], () => this.parenthesizedList(0, this.dottedName));
    return { kind: 'star', qualifier, except: except ?? [], span: this.spanFrom(start) };
  });

  private readonly lambda: Rule<Expression> = this.rule('lambda', () => {
    const start = this.start();
    const params = this.SUBRULE(this.identifiers);
    this.take('->');
    return { kind: 'lambda', params, body: this.SUBRULE(this.expression), span: this.spanFrom(start) };
  });

  private readonly scalarQuery: Rule<Expression> = this.rule('scalarQuery', () => {
    const start = this.take('(').startOffset;
    const query = this.SUBRULE(this.query);
    this.take(')');
    return { kind: 'scalarQuery', query, span: this.spanFrom(start) };
  });

  private readonly parenthesized: Rule<Expression> = this.rule('parenthesized', () => {
    const start = this.start();
    const items = this.parenthesizedList(0, this.namedExpression);
    const isRow = items.length > 1 || items[0].kind === 'alias';
    return isRow ? { kind: 'row', items, span: this.spanFrom(start) } : items[0];
  });

  private readonly caseExpression: Rule<Expression> = this.rule('caseExpression', () => {
    const start = this.take('CASE').startOffset;
    const subject = this.OPTION({ GATE: () => !this.at(1, 'WHEN'), DEF: () => this.SUBRULE(this.expression) });
    const { items: branches } = this.series(0, this.branch, () => undefined);
    const otherwise = this.after(0, ['ELSE'], () => this.SUBRULE1(this.expression));
    this.take('END');
    return { kind: 'case', subject, branches, otherwise, span: this.spanFrom(start) };
  });

  private readonly branch: Rule<WhenSyntax> = this.rule('branch', () => {
    this.take('WHEN');
    const when = this.SUBRULE(this.expression);
    this.take('THEN');
    return { when, result: this.SUBRULE1(this.expression) };
  });
}
