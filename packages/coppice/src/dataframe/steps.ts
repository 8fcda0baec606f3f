import { checkString, invalidArgument } from '../api/arguments.ts';
import { checkDistinct } from '../writing/columns.ts';
import { Col, namedColumn, unaliased } from './columns/col.ts';
import type { Step } from './plans/lineage.ts';
import { BUILT, callSyntax, identifier, nameSyntax, valueSyntax } from './plans/syntax.ts';

// The steps whose arguments are checked when they are made.

export function checkCount(count: unknown): asserts count is number {
  if (typeof count !== 'number' || !Number.isSafeInteger(count) || count < 0)
    throw invalidArgument('The number of rows', 'an integer, from 0 up', count);
}

export function cutStep(clause: 'limit' | 'offset', count: number): Step {
  checkCount(count);
  return { kind: 'arrange', arrangement: { [clause]: valueSyntax(Math.abs(count)) } };
}

export function withColumnsStep(entries: readonly (readonly [string, Col])[]): Step {
  const columns = entries.map(([name, value]) => {
    checkString('The name of a column', name);
    if (value instanceof Col) return { name: identifier(name), value: unaliased(value.syntax) };
    throw invalidArgument(`The column "${name}"`, 'made by col(), lit() or a function', value);
  });
  checkDistinct(entries.map(([name]) => name));
  return { kind: 'withColumns', columns };
}

export function dropStep(columns: readonly (string | Col)[]): Step {
  const references = columns.flatMap((column) => {
    if (typeof column === 'string') return [];
    const syntax = namedColumn(column);
    if (syntax.kind === 'name') return [syntax];
    throw invalidArgument('What to drop', 'a name, or a column from col()', column);
  });
  return { kind: 'without', names: columns.filter((column) => typeof column === 'string'), references };
}

export function renameStep(from: string, to: unknown): Step {
  checkString('A name', from);
  checkString('A name', to);
  return { kind: 'rename', from, to };
}

export function unpivotStep(ids: unknown, values: unknown, nameColumn: string, valueColumn: string): Step {
  checkString('The name of the variable column', nameColumn);
  checkString('The name of the value column', valueColumn);
  return {
    kind: 'melt',
    ids: [ids].flat().map(namedColumn),
    values: values === null || values === undefined ? undefined : [values].flat().map(namedColumn),
    nameColumn: identifier(nameColumn),
    valueColumn: identifier(valueColumn),
  };
}

function checkSeed(seed: number): void {
  if (!Number.isSafeInteger(seed)) throw invalidArgument('The seed', 'an integer', seed);
}

export function sampleStep(fraction: number, seed: number): Step {
  if (typeof fraction !== 'number' || !(fraction >= 0 && fraction <= 1))
    throw invalidArgument('The fraction of a sample', 'a number from 0 to 1. No row is picked twice', fraction);
  checkSeed(seed);
  const amount = { kind: 'number', text: `${fraction * 100}D`, span: BUILT } as const;
  return { kind: 'extension', extension: { kind: 'sample', unit: 'percent', amount, seed, span: BUILT } };
}

/** For each weight, the steps that keep its share of the rows. As in Spark they sort, so that a row gets one number in all. */
export function splitSteps(weights: readonly number[], seed: number, drawName: string): Step[][] {
  const isWeight = (weight: number): boolean => Number.isFinite(weight) && weight >= 0;
  if (!Array.isArray(weights) || !weights.every(isWeight) || !weights.some((weight) => weight > 0))
    throw invalidArgument('The weights', 'an array of numbers from 0 up, not all of them 0', weights);
  checkSeed(seed);
  const ends = [0];
  for (const weight of weights) ends.push(ends[ends.length - 1] + weight);
  const total = ends[weights.length];
  const draw = new Col(nameSyntax(drawName));
  return weights.map((_, i) => [
    { kind: 'sortByAll' },
    { kind: 'withColumns', columns: [{ name: identifier(drawName), value: callSyntax('rand', [valueSyntax(seed)]) }] },
    { kind: 'where', condition: draw.geq(ends[i] / total).and(draw.lt(ends[i + 1] / total)).syntax },
    { kind: 'without', names: [drawName], references: [] },
  ]);
}

export function partitioningStep(countOrKey: unknown, keys: readonly unknown[]): Step {
  const isCount = typeof countOrKey === 'number';
  if (isCount && !(Number.isInteger(countOrKey) && countOrKey > 0))
    throw invalidArgument('The number of partitions', 'an integer, from 1 up', countOrKey);
  return { kind: 'arrange', arrangement: { distributeBy: (isCount ? keys : [countOrKey, ...keys]).map(namedColumn) } };
}
