import type { Vector as ArrowVector, Data } from 'apache-arrow';
import { lastUsed } from '../functions/last-used.ts';
import { repeatInSteps, type Steps } from '../memory/steps.ts';
import { countWhile } from '../types/search.ts';
import { HEAVIEST_COLUMN } from '../vectors/batches-of-rows.ts';
import { concat } from '../vectors/concat.ts';
import { take } from '../vectors/take.ts';
import { constantVector, type Vector } from '../vectors/vector.ts';
import type { Conversion, Run } from './conversion.ts';

const ENTRIES_PER_PAGE = 1 << 16;

/** Some entries of a dictionary, which are converted together when a row first names one. */
interface Page extends Run {
  vector?: Vector;
}

interface Entry {
  readonly page: Page;
  readonly place: number;
}

/** Rows that each name an entry of a dictionary. It comes in chunks, which batches share. */
export function dictionaryConversion(entries: Conversion): Conversion {
  const { type } = entries;
  const pagesByChunk = new Map<Data, Page[]>();
  const finderFor = lastUsed((dictionary: ArrowVector | undefined) => {
    const chunks = dictionary?.data ?? [];
    for (const chunk of chunks) if (!pagesByChunk.has(chunk)) pagesByChunk.set(chunk, pagesOf(chunk));
    return entryFinder(chunks.flatMap((chunk) => pagesByChunk.get(chunk) ?? []));
  });

  function* picked(page: Page | undefined, places: readonly number[]): Steps<Vector> {
    if (!page) return constantVector(type, null, places.length);
    page.vector ??= yield* entries.vector(page);
    yield;
    return take(page.vector, new Int32Array(places));
  }

  return {
    type,
    weight({ data, start, end }) {
      const entryAt = finderFor(data.dictionary);
      let weight = 0;
      for (let row = start; row < end && weight <= HEAVIEST_COLUMN; row++) {
        const entry = entryAt(data, row);
        weight += entry ? entries.weight(runOf(entry)) : 1;
      }
      return weight;
    },
    *vector({ data, start, end }) {
      // Each page gives the entries of its own rows, which are then put back in order.
      const entryAt = finderFor(data.dictionary);
      const byPage = new Map<Page | undefined, { rows: number[]; places: number[] }>();
      yield* repeatInSteps(end - start, (row) => {
        const entry = entryAt(data, start + row);
        const group = byPage.get(entry?.page) ?? { rows: [], places: [] };
        if (group.rows.push(row) === 1) byPage.set(entry?.page, group);
        group.places.push(entry?.place ?? 0);
      });
      const parts: Vector[] = [];
      const order = new Int32Array(end - start);
      let next = 0;
      for (const [page, { rows, places }] of byPage) {
        parts.push(yield* picked(page, places));
        for (const row of rows) order[row] = next++;
      }
      return parts.length === 1 ? parts[0] : take(concat(type, parts), order);
    },
  };
}

function pagesOf(data: Data): Page[] {
  return Array.from({ length: Math.ceil(data.length / ENTRIES_PER_PAGE) }, (_, i) => ({
    data,
    start: i * ENTRIES_PER_PAGE,
    end: Math.min(data.length, (i + 1) * ENTRIES_PER_PAGE),
  }));
}

/** Gives nothing for a row that is NULL. */
function entryFinder(pages: readonly Page[]): (codes: Data, row: number) => Entry | undefined {
  const firsts = [0];
  for (const [i, { start, end }] of pages.entries()) firsts.push(firsts[i] + end - start);
  return (codes, row) => {
    if (!codes.getValid(row)) return undefined;
    const code = Number(codes.values[row]);
    const at = countWhile(firsts.length, (i) => firsts[i] <= code) - 1;
    return pages[at] && { page: pages[at], place: code - firsts[at] };
  };
}

function runOf({ page: { data, start }, place }: Entry): Run {
  return { data, start: start + place, end: start + place + 1 };
}
