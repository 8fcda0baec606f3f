import type { Expr } from '../expressions/expr.ts';
import { constantText } from './constant.ts';

// For the `work` of a function's entry. Its unit is one element of an array, made or visited.

export const CHARACTERS_PER_ELEMENT = 32;

/** The number that an argument asks for, which has no bound unless it is a literal. */
export function countIn(arg: Expr): number {
  return arg.kind === 'literal' ? Math.abs(Number(arg.value)) : Infinity;
}

export function textOfLength(length: Expr): number {
  return countIn(length) / CHARACTERS_PER_ELEMENT;
}

const STEPS_PER_ELEMENT = 256;
/** Further repeats seldom match the same characters, and counting them would leave ordinary constants unfolded. */
const HIGHEST_POWER = 3;

/** Each repeat in a pattern may be tried at every length, and a group that repeats in every way that it can be cut. */
export function searchWork([text, ...patterns]: readonly Expr[]): number {
  const length = constantText(text)?.length ?? Infinity;
  const steps = patterns.map((pattern) => {
    const source = constantText(pattern)?.replace(/\\.|\[[^\]]*\]/gs, '.');
    if (source === undefined) return Infinity;
    const repeats = source.match(/[*+]|\{\d+,/g)?.length ?? 0;
    return repeats === 0 ? 0 : /\)[*+{]/.test(source) ? 2 ** length : length ** Math.min(repeats + 1, HIGHEST_POWER);
  });
  return Math.max(...steps) / STEPS_PER_ELEMENT;
}
