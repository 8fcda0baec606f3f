import type { Expr } from '../expressions/expr.ts';
import { childrenOf, isShort } from '../expressions/tree.ts';
import { atOnce, type Steps } from '../memory/steps.ts';

export type Print = (expr: Expr) => string;

/** What may have very many parts gives its steps. */
export type Text = string | Steps<string>;

/** Spells one node, and asks `print` for the text of its parts. */
export type Spelling = (expr: Expr, print: Print) => Text;

export function wholeText(text: Text): string {
  return typeof text === 'string' ? text : atOnce(text);
}

export function printWith(spelling: Spelling, root: Expr): string {
  const print: Print = (expr) => wholeText(spelling(expr, print));
  return print(root);
}

/** Prints the children of a long node first. Not those of a lambda, since it may change how they are spelled. */
export function* printInSteps(spelling: Spelling, expr: Expr): Steps<string> {
  if (expr.kind === 'lambda' || isShort(expr)) return printWith(spelling, expr);
  const texts = new Map<Expr, string>();
  for (const child of childrenOf(expr)) {
    // An IN prints its members in steps of its own, and a map of half a million would grow in long ones.
    if (expr.kind !== 'in' || child.kind !== 'literal') texts.set(child, yield* printInSteps(spelling, child));
    yield;
  }
  const text = spelling(expr, (part) => texts.get(part) ?? printWith(spelling, part));
  return typeof text === 'string' ? text : yield* text;
}
