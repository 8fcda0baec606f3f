import { flatten, noSteps, slice } from '@coppice/core';
import type { Chunk, RowGroupReader, RowRange } from '../parquet/index.ts';
import type { ColumnFacts, Verdict } from '../pruner/facts.ts';
import { type PageFacts, weighPageIndex } from '../statistics/page-facts.ts';
import type { StoredInput } from './binding.ts';
import type { Condition } from './condition.ts';
import { appendRange, intersectRanges } from './row-ranges.ts';
import type { BatchConsumer, ReadTask } from './task.ts';

/** What is left to do in a row group. */
export interface Remainder {
  readonly ranges: readonly RowRange[];
  /** Those that some row within the ranges may fail. */
  readonly conditions: readonly Condition[];
}

const NOTHING: Remainder = { ranges: [], conditions: [] };

/** Narrows a row group by what lies outside the footer: bloom filters, then dictionaries, then the page index. */
export class Narrowing {
  readonly #task: ReadTask;
  readonly #reader: RowGroupReader;
  readonly #notes: Set<string>;
  readonly #consumer: BatchConsumer;
  readonly #facts: (ColumnFacts | undefined)[];
  readonly #pages = new Map<number, PageFacts | undefined>();

  constructor(task: ReadTask, reader: RowGroupReader, notes: Set<string>, consumer: BatchConsumer) {
    this.#task = task;
    this.#reader = reader;
    this.#notes = notes;
    this.#consumer = consumer;
    this.#facts = [...task.facts];
  }

  async apply(conditions: readonly Condition[]): Promise<Remainder> {
    const afterBlooms = await this.#rejudge(conditions, (condition) => this.#addBloomFilters(condition));
    const open = afterBlooms && (await this.#rejudge(afterBlooms, (condition) => this.#addDictionaries(condition)));
    if (open === undefined) return NOTHING;

    let ranges: readonly RowRange[] = [{ start: 0, end: this.#task.rows }];
    const undecided: Condition[] = [];
    for (const condition of open) {
      const { kept, proven } = await this.#judgePages(condition);
      ranges = intersectRanges(ranges, kept);
      if (ranges.length === 0) return NOTHING;
      if (!proven) undecided.push(condition);
    }
    return { ranges, conditions: undecided };
  }

  /** The conditions that stay open once `learn` has added facts, or nothing when one of them holds on no row. */
  async #rejudge(
    conditions: readonly Condition[],
    learn: (condition: Condition) => Promise<boolean>,
  ): Promise<Condition[] | undefined> {
    const open: Condition[] = [];
    for (const condition of conditions) {
      const verdict = (await learn(condition)) ? await this.#judge(condition) : 'some';
      if (verdict === 'none') return undefined;
      if (verdict === 'some') open.push(condition);
    }
    return open;
  }

  /** Each entry of a dictionary may go through a slow function, so the longest is judged a stretch at a time. */
  async #judge(condition: Condition): Promise<Verdict> {
    const entriesOf = (input: number): number => this.#facts[input]?.values?.length ?? 0;
    const longest = condition.inputs.reduce((best, input) => (entriesOf(input) > entriesOf(best) ? input : best));
    const facts = this.#facts[longest];
    const entries = facts?.values;
    if (!facts || !entries?.length) return condition.judge(this.#facts);
    const verdicts = new Set<Verdict>();
    const stretches = condition.stride().over(entries.length, (start, end) => {
      verdicts.add(
        condition.judge(this.#facts.with(longest, { ...facts, values: flatten(slice(entries, start, end)) })),
      );
      return noSteps(verdicts.size === 1 && !verdicts.has('some'));
    });
    for (const _ of stretches) await this.#consumer.pause();
    return verdicts.size === 1 ? [...verdicts][0] : 'some';
  }

  async #addBloomFilters({ probed }: Condition): Promise<boolean> {
    for (const { input, leaf, facts, chunk } of this.#stored(probed)) {
      if (chunk.bloomFilter === undefined || facts.mayContain !== undefined) continue;
      this.#facts[input] = { ...facts, mayContain: await this.#reader.bloomFilter(leaf) };
    }
    return probed.some((input) => this.#facts[input]?.mayContain !== undefined);
  }

  async #addDictionaries({ expr, inputs }: Condition): Promise<boolean> {
    if (expr.kind === 'isNull' || expr.kind === 'isNotNull') return false;
    for (const { input, leaf, facts, chunk } of this.#stored(inputs)) {
      if (!chunk.onlyDictionaryPages || facts.values !== undefined) continue;
      this.#facts[input] = { ...facts, values: await this.#reader.dictionary(leaf) };
    }
    return inputs.some((input) => this.#facts[input]?.values !== undefined);
  }

  /** Columns break their pages at different rows, so each stretch between two breaks is judged by itself. */
  async #judgePages(condition: Condition): Promise<{ kept: RowRange[]; proven: boolean }> {
    const { rows } = this.#task;
    const cursors: { input: number; pages: PageFacts; next: number }[] = [];
    for (const stored of this.#stored(condition.inputs)) {
      const pages = await this.#pagesOf(stored);
      if (pages !== undefined) cursors.push({ input: stored.input, pages, next: 0 });
    }
    if (cursors.length === 0) return { kept: [{ start: 0, end: rows }], proven: false };

    const facts = [...this.#facts];
    const kept: RowRange[] = [];
    let proven = true;
    for (let start = 0, end = rows; start < rows; start = end, end = rows) {
      for (const cursor of cursors) {
        const { input, pages } = cursor;
        while (pages.starts[cursor.next] <= start) facts[input] = pages.facts[cursor.next++];
        end = Math.min(end, pages.starts[cursor.next] ?? rows);
      }
      const verdict = condition.judge(facts);
      if (verdict !== 'none') appendRange(kept, start, end);
      if (verdict === 'some') proven = false;
    }
    return { kept, proven };
  }

  async #pagesOf(stored: StoredChunk): Promise<PageFacts | undefined> {
    const { input, leaf, facts, chunk } = stored;
    if (chunk.columnIndex === undefined || this.#pages.has(input)) return this.#pages.get(input);
    const starts = await this.#reader.pageStarts(leaf);
    // The bounds of a single page are those of its chunk.
    const index = starts !== undefined && starts.length > 1 ? await this.#reader.columnIndex(leaf) : undefined;
    const pages = starts && index && weighPageIndex(stored, { index, starts, rows: this.#task.rows, facts });
    if (index !== undefined && pages === undefined)
      this.#notes.add('A page index contradicts itself, and was ignored.');
    this.#pages.set(input, pages);
    return pages;
  }

  /** Those of the inputs that have a column chunk with values in it. */
  #stored(inputs: readonly number[]): StoredChunk[] {
    return inputs.flatMap((input) => {
      const source = this.#task.file.binding.inputs[input];
      const facts = this.#facts[input];
      if (source?.kind !== 'stored' || !facts?.mayHaveValue) return [];
      const chunk = this.#task.chunks.get(source.leaf.index);
      return chunk === undefined ? [] : [{ ...source, input, facts, chunk }];
    });
  }
}

interface StoredChunk extends StoredInput {
  readonly input: number;
  readonly facts: ColumnFacts;
  readonly chunk: Chunk;
}
