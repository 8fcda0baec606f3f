import { CoppiceError } from '@coppice/core';
import { EOF } from 'chevrotain';
import { Name, Operator, type Spelling } from '../lexer/tokens.ts';
import type { Expression, LikeSyntax } from '../syntax/expression.ts';
import type { Query } from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { OperandGrammar } from './operands.ts';
import { applyJunctions, applyPrecedence, type Operand } from './precedence.ts';

const LIKE_OPERATORS = { LIKE: 'like', ILIKE: 'ilike', RLIKE: 'rlike', REGEXP: 'rlike' } as const;
const IS_TESTS = { NULL: 'null', TRUE: 'true', FALSE: 'false', UNKNOWN: 'unknown' } as const;
const NEGATABLE: readonly Spelling[] = ['BETWEEN', 'IN', 'LIKE', 'ILIKE', 'RLIKE', 'REGEXP'];

/** Words that may follow an expression or a table, and so are its alias only where nothing else fits. */
// biome-ignore format: a list of words reads best as a paragraph
const CLAUSE_WORDS: readonly Spelling[] = [
  'FROM', 'WHERE', 'GROUP', 'HAVING', 'WINDOW', 'ORDER', 'CLUSTER', 'DISTRIBUTE', 'SORT', 'LIMIT', 'OFFSET', 'UNION',
  'INTERSECT', 'EXCEPT', 'MINUS', 'LATERAL', 'PIVOT', 'UNPIVOT', 'TABLESAMPLE', 'SELECT', 'FOR', 'IGNORE', 'WITH',
  'JOIN', 'NATURAL', 'INNER', 'CROSS', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI', 'ON', 'USING', 'GROUPING',
];

/** Operators, predicates and aliases. */
export abstract class ExpressionGrammar extends OperandGrammar {
  readonly expression: Rule<Expression> = this.rule(
    'expression',
    this.nested(() => {
      const { items, separators } = this.series(0, this.condition, () => this.oneOf(0, 'AND', 'OR'));
      return this.ACTION(() => applyJunctions(items, separators));
    }),
  );

  readonly namedExpression: Rule<Expression> = this.rule('namedExpression', () => {
    const start = this.start();
    const input = this.SUBRULE(this.expression);
    const names = this.OPTION({
      GATE: () => input.kind !== 'star' && this.aliasAhead(),
      DEF: () => {
        this.accept(0, 'AS');
        return this.SUBRULE(this.identifiers);
      },
    });
    return names ? { kind: 'alias', input, names, span: this.spanFrom(start) } : input;
  });

  protected aliasAhead(): boolean {
    if (!this.at(1, ...CLAUSE_WORDS)) return this.at(1, Name);
    // Spark takes a final FROM or WHERE for an alias, which hides an unfinished query.
    if (this.at(1, 'FROM', 'WHERE', 'JOIN', 'ON', 'UNION')) return false;
    return (
      this.itemEndsAt(2) || (this.at(2, 'FROM') && !this.at(1, 'INTERSECT', 'EXCEPT', 'MINUS') && !this.at(3, EOF))
    );
  }

  private readonly condition: Rule<Operand> = this.rule('condition', () => {
    const outerStart = this.start();
    const negations: number[] = [];
    this.MANY({
      GATE: () => this.at(1, '!') || (this.at(1, 'NOT') && !this.itemEndsAt(2) && !this.at(2, 'FROM', 'AS')),
      DEF: () => {
        negations.push(this.start());
        this.oneOf(0, 'NOT', '!');
      },
    });
    const start = this.start();
    const input = this.SUBRULE(this.value);
    let expression =
      this.OPTION({
        GATE: () => this.at(1, 'IS', ...NEGATABLE) || (this.at(1, 'NOT', '!') && this.at(2, ...NEGATABLE)),
        DEF: () => this.SUBRULE(this.predicate, { ARGS: [input, start] }),
      }) ?? input;
    for (const from of negations.reverse()) expression = this.#negatedIf(true, expression, from);
    return { expression, span: this.spanFrom(outerStart) };
  });

  #negatedIf(negated: boolean, input: Expression, start: number): Expression {
    return negated ? { kind: 'unary', operator: 'not', input, span: this.spanFrom(start) } : input;
  }

  protected readonly value: Rule<Expression> = this.rule('value', () => {
    const operands = [this.#locatedOperand(0)];
    const symbols: string[] = [];
    this.MANY({
      GATE: () => !this.at(1, 'DIV') || this.operandAt(2),
      DEF: () => {
        symbols.push(this.take(Operator).image);
        operands.push(this.#locatedOperand(1));
      },
    });
    return this.ACTION(() => applyPrecedence(operands, symbols));
  });

  #locatedOperand(slot: number): Operand {
    const start = this.start();
    return { expression: this.subrule(slot, this.operand), span: this.spanFrom(start) };
  }

  private readonly predicate = this.RULE('predicate', (input: Expression, start: number): Expression => {
    const negated = this.OPTION(() => this.oneOf(0, 'NOT', '!')) !== undefined;
    return this.choose<Expression>(1, 'BETWEEN, IN or LIKE', [
      { ALT: () => this.#negatedIf(negated, this.SUBRULE(this.between, { ARGS: [input, start] }), start) },
      { ALT: () => this.#negatedIf(negated, this.SUBRULE(this.membership, { ARGS: [input, start] }), start) },
      { ALT: () => ({ kind: 'like', input, negated, ...this.SUBRULE(this.like), span: this.spanFrom(start) }) },
      { ALT: () => this.SUBRULE(this.isTest, { ARGS: [input, start] }) },
    ]);
  });

  private readonly between = this.RULE('between', (input: Expression, start: number): Expression => {
    this.take('BETWEEN');
    const low = this.SUBRULE(this.value);
    this.take('AND');
    return { kind: 'between', input, low, high: this.SUBRULE1(this.value), span: this.spanFrom(start) };
  });

  private readonly membership = this.RULE('membership', (input: Expression, start: number): Expression => {
    this.take('IN');
    this.take('(');
    const tested = this.choose<Candidates>(0, 'a list of values or a query', [
      { GATE: () => this.queryAt(1), ALT: () => ({ kind: 'inQuery', query: this.SUBRULE(this.query) }) },
      { ALT: () => ({ kind: 'inList', list: this.list(0, this.expression) }) },
      { GATE: () => this.at(1, ')'), ALT: () => ({ kind: 'inList', list: [] }) },
    ]);
    this.take(')');
    return { ...tested, input, span: this.spanFrom(start) };
  });

  private readonly like: Rule<Matching> = this.rule('like', () => {
    const word = this.oneOf(0, 'LIKE', 'ILIKE', 'RLIKE', 'REGEXP');
    const operator = this.ACTION(() => LIKE_OPERATORS[word]);
    return this.choose<Matching>(1, 'a pattern', [
      {
        GATE: () => operator !== 'rlike' && this.at(2, '('),
        ALT: () => {
          const quantifier = this.oneOf(2, 'ANY', 'SOME', 'ALL') === 'ALL' ? 'all' : 'any';
          return { operator, quantifier, patterns: this.parenthesizedList(0, this.expression) };
        },
      },
      {
        ALT: () => ({
          operator,
          patterns: [this.SUBRULE(this.value)],
          escape: this.OPTION({ GATE: () => operator !== 'rlike', DEF: () => this.SUBRULE(this.escapeCharacter) }),
        }),
      },
    ]);
  });

  private readonly escapeCharacter: Rule<string> = this.rule('escapeCharacter', () => {
    const start = this.take('ESCAPE').startOffset;
    const character = this.SUBRULE(this.text);
    if (this.RECORDING_PHASE || character.length === 1) return character;
    const message = 'ESCAPE takes exactly one character.';
    throw new CoppiceError({ code: 'INVALID_ESC', message, span: this.spanFrom(start), hint: "Write ESCAPE '!'." });
  });

  private readonly isTest = this.RULE('isTest', (input: Expression, start: number): Expression => {
    this.take('IS');
    const negated = this.OPTION(() => this.oneOf(0, 'NOT', '!')) !== undefined;
    return this.choose<Expression>(1, 'NULL, TRUE, FALSE or DISTINCT FROM', [
      {
        ALT: () => {
          const word = this.oneOf(2, 'NULL', 'TRUE', 'FALSE', 'UNKNOWN');
          return { kind: 'is', input, negated, test: IS_TESTS[word], span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          this.take('DISTINCT');
          this.take('FROM');
          const right = this.SUBRULE(this.value);
          const same: Expression = { kind: 'binary', operator: '<=>', left: input, right, span: this.spanFrom(start) };
          return this.#negatedIf(!negated, same, start);
        },
      },
    ]);
  });
}

type Matching = Pick<LikeSyntax, 'operator' | 'quantifier' | 'patterns' | 'escape'>;
type Candidates = { kind: 'inQuery'; query: Query } | { kind: 'inList'; list: readonly Expression[] };
