import { invalidArgument } from '../api/arguments.ts';
import { namedColumn } from './columns/col.ts';
import type { Step } from './plans/lineage.ts';
import { BUILT, valueSyntax } from './plans/syntax.ts';

// The steps that take a number, which is checked when the step is made.

export function checkCount(count: number): void {
  if (!Number.isSafeInteger(count) || count < 0)
    throw invalidArgument('The number of rows', 'an integer, from 0 up', count);
}

export function cutStep(clause: 'limit' | 'offset', count: number): Step {
  checkCount(count);
  return { kind: 'arrange', arrangement: { [clause]: valueSyntax(Math.abs(count)) } };
}

export function sampleStep(fraction: number, seed: number | undefined): Step {
  if (typeof fraction !== 'number' || !(fraction >= 0 && fraction <= 1))
    throw invalidArgument('The fraction of a sample', 'a number from 0 to 1. No row is picked twice', fraction);
  if (seed !== undefined && !Number.isSafeInteger(seed)) throw invalidArgument('The seed', 'an integer', seed);
  const amount = { kind: 'number', text: `${fraction * 100}D`, span: BUILT } as const;
  return { kind: 'extension', extension: { kind: 'sample', unit: 'percent', amount, seed, span: BUILT } };
}

export function partitioningStep(countOrKey: unknown, keys: readonly unknown[]): Step {
  const isCount = typeof countOrKey === 'number';
  if (isCount && !(Number.isInteger(countOrKey) && countOrKey > 0))
    throw invalidArgument('The number of partitions', 'an integer, from 1 up', countOrKey);
  return { kind: 'arrange', arrangement: { distributeBy: (isCount ? keys : [countOrKey, ...keys]).map(namedColumn) } };
}
