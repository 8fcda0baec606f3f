// What the benchmarks share: tables and queries by name, timing, and figures beside their targets.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Each folder of the lakes is a table. */
export function tablesOf(...lakes) {
  return Object.fromEntries(lakes.flatMap((lake) => readdirSync(lake).map((name) => [name, resolve(lake, name)])));
}

export function readQueries(file = new URL('queries.sql', import.meta.url)) {
  const matches = readFileSync(file, 'utf8').matchAll(/^-- name: (\S+) (\S+)(?: (\S+))?\n([^;]+);/gm);
  return [...matches].map(([, name, suite, form = 'rows', sql]) => ({ name, suite, form, sql }));
}

export const queryNamed = (name) => readQueries().find((query) => query.name === name);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** The median milliseconds of each piece of work. They take turns, so that a slow spell falls on all alike. */
export async function timeInTurn(runs, ...works) {
  const times = works.map(() => []);
  for (let run = 0; run < Number(runs); run++) {
    for (const [i, work] of works.entries()) {
      const start = performance.now();
      await work();
      times[i].push(performance.now() - start);
    }
  }
  return times.map(median);
}

export function printRow(name, ...cells) {
  console.log(name.padEnd(30) + cells.map((cell) => cell.padStart(12)).join(''));
}

export function printFigure(name, figure, { atMost = Infinity, atLeast = 0 }) {
  const target = atLeast > 0 ? `at least ${atLeast}` : `at most ${atMost}`;
  const verdict = figure <= atMost && figure >= atLeast ? 'met' : 'MISSED';
  console.log(`${name}: ${Number(figure.toPrecision(3))} (target ${target}: ${verdict})`);
}
