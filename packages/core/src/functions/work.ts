import type { Expr } from '../expressions/expr.ts';

// For the `work` of a function's entry. Its unit is one element of an array, made or visited.

export const CHARACTERS_PER_ELEMENT = 32;

/** The number that an argument asks for, which has no bound unless it is a literal. */
export function countIn(arg: Expr): number {
  return arg.kind === 'literal' ? Math.abs(Number(arg.value)) : Infinity;
}

export function textOfLength(length: Expr): number {
  return countIn(length) / CHARACTERS_PER_ELEMENT;
}
