import type { Span } from '@coppice/core';
import type { BinaryOperator, Expression } from '../syntax/expression.ts';

/** Loosest first. All associate to the left. */
const LEVELS: readonly (readonly BinaryOperator[])[] = [
  ['=', '<=>', '<>', '<', '<=', '>', '>='],
  ['|'],
  ['^'],
  ['&'],
  ['<<', '>>', '>>>'],
  ['+', '-', '||'],
  ['*', '/', '%', 'div'],
];

const SYNONYMS: Readonly<Record<string, BinaryOperator>> = { '==': '=', '!=': '<>', '!>': '<=', '!<': '>=' };

const OPERATORS: ReadonlyMap<string, { operator: BinaryOperator; level: number }> = new Map(
  LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, { operator, level }] as const)),
);

/** An operand's span here includes its parentheses, which leave no node. */
export interface Operand {
  readonly expression: Expression;
  readonly span: Span;
}

/** The tree for operands with `symbols` between them. */
export function applyPrecedence(operands: readonly Operand[], symbols: readonly string[]): Expression {
  let next = 0;
  const climb = (loosest: number): Operand => {
    let left = operands[next];
    while (next < symbols.length) {
      const found = OPERATORS.get(SYNONYMS[symbols[next]] ?? symbols[next].toLowerCase());
      if (!found || found.level < loosest) break;
      next++;
      const right = climb(found.level + 1);
      const span = { start: left.span.start, end: right.span.end };
      const { operator } = found;
      left = { expression: { kind: 'binary', operator, left: left.expression, right: right.expression, span }, span };
    }
    return left;
  };
  return climb(0).expression;
}

/** The same for AND and OR, of which OR is the looser. */
export function applyJunctions(operands: readonly Operand[], words: readonly ('AND' | 'OR')[]): Expression {
  if (words.length === 0) return operands[0].expression;
  const alternatives: Operand[][] = [];
  operands.forEach((operand, i) => {
    if (i > 0 && words[i - 1] === 'AND') alternatives[alternatives.length - 1].push(operand);
    else alternatives.push([operand]);
  });
  const terms = alternatives.map((conjuncts) => junction('and', conjuncts));
  return junction('or', terms).expression;
}

function junction(kind: 'and' | 'or', terms: readonly Operand[]): Operand {
  if (terms.length === 1) return terms[0];
  const span = { start: terms[0].span.start, end: terms[terms.length - 1].span.end };
  return { expression: { kind, terms: terms.map((term) => term.expression), span }, span };
}
