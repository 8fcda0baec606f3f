import { allOf, columnsOf, conjunctsOf, type Expr, isNested, nameKey, type Settings } from '@coppice/core';
import type { ScanSpec } from '@coppice/planner';
import { compilePruner, type Pruner } from '@coppice/scanner';
import { sum } from '../sample.ts';
import type { Survey } from '../survey.ts';
import type { Arrangement, Directories, GroupModel, PresentGroup } from './arrangement.ts';
import { type Condition, estimateMatches, type Matches } from './matches.ts';
import type { Rows } from './rows.ts';

interface Conjunct extends Condition {
  /** Whether rows are checked against it, and so its columns read. */
  readonly checked: boolean;
}

/** What is left of a table once directories are pruned. */
interface Remainder {
  readonly share: number;
  readonly footerBytes: number;
}

/** The conjuncts of a scan that a layout can help with: those on columns that can be partitioned or sorted by. */
export function skippingConjuncts({ partitionFilters, rowFilters, skipFilters }: ScanSpec): Expr[] {
  return [...partitionFilters, ...rowFilters, ...skipFilters]
    .flatMap(conjunctsOf)
    .filter((expr) => columnsOf([expr]).every(({ type }) => !isNested(type)));
}

/** Estimates the bytes that one scan reads, by the same steps as the scanner and with its pruner. */
export class ScanCost {
  readonly #survey: Survey;
  readonly #settings: Settings;
  readonly #summary: boolean;
  readonly #conjuncts: readonly Conjunct[];
  /** The columns that are read wherever a row survives. */
  readonly #output: readonly string[];
  readonly #matches: Matches;
  /** Compressed bytes a row, by `nameKey`. */
  readonly #widths: ReadonlyMap<string, number>;
  readonly #remainders = new WeakMap<Directories, Remainder>();

  constructor(spec: ScanSpec, sample: Rows, present: readonly PresentGroup[], survey: Survey) {
    const { table, environment } = survey.visit;
    const { columnBytes, rows } = survey.footers;
    const keysOf = (exprs: readonly Expr[]): string[] => columnsOf(exprs).map(({ name }) => nameKey(name));
    const checked = new Set([...spec.partitionFilters, ...spec.rowFilters].flatMap(conjunctsOf));
    const modelled = skippingConjuncts(spec).filter((expr) => sample.covers(expr));
    this.#survey = survey;
    this.#settings = environment.settings;
    this.#summary = spec.summary !== undefined;
    this.#conjuncts = modelled.map((expr) => ({
      expr,
      columns: keysOf([expr]),
      checked: checked.has(expr),
      prune: compilePruner(expr, environment.settings),
    }));
    for (const expr of modelled) checked.delete(expr);
    this.#output = keysOf([...spec.output, ...checked]);
    this.#matches = estimateMatches(this.#conjuncts, sample, present, survey);
    this.#widths = new Map(table.columns.map(({ name }, i) => [nameKey(name), columnBytes[i] / rows]));
  }

  bytesIn({ directories, groups }: Arrangement): number {
    const { rows } = this.#survey.footers;
    const { share, footerBytes } = this.#remainderOf(directories);
    const onPartitions = this.#conjuncts.filter(({ expr }) => directories.values.covers(expr));
    const onFiles = this.#conjuncts.filter((conjunct) => !onPartitions.includes(conjunct));
    const inKept = groups.filter((group) => onPartitions.every((conjunct) => verdictOn(group, conjunct) !== 'none'));
    // Where the sample has none of the partitions that are kept, they are taken to be like the rest.
    const pool = inKept.length > 0 ? inKept : groups;
    const scale = (share * rows) / sum(pool, (group) => group.rows);

    const read = pool.flatMap((group) => {
      const verdicts = onFiles.map((conjunct) => verdictOn(group, conjunct));
      const open = onFiles.filter(({ checked }, i) => checked && verdicts[i] === 'some');
      const needsNoData = verdicts.includes('none') || (this.#summary && open.length === 0);
      return needsNoData ? [] : { group, filtered: new Set(open.flatMap(({ columns }) => columns)) };
    });
    // The other columns are fetched only from a row group in which some row survives.
    const candidates = Math.max(1, scale * sum(read, ({ group }) => group.count));
    const withMatch = 1 - (1 - 1 / candidates) ** this.#matches.rows;
    const widthOf = (keys: readonly string[]): number =>
      sum(keys, (key) => (directories.values.has(key) ? 0 : (this.#widths.get(key) ?? 0)));
    const bytes = sum(read, ({ group, filtered }) => {
      const others = widthOf(this.#output.filter((key) => !filtered.has(key)));
      const chance = filtered.size > 0 ? Math.max(withMatch, this.#matches.chances.get(group) ?? 0) : 1;
      return group.rows * (widthOf([...filtered]) + others * chance);
    });
    return footerBytes + scale * bytes;
  }

  #remainderOf(directories: Directories): Remainder {
    const known = this.#remainders.get(directories);
    if (known) return known;
    const { partitions, values } = directories;
    const predicate = allOf(this.#conjuncts.map(({ expr }) => expr).filter((expr) => values.covers(expr)));
    const kept = values.matching(predicate, this.#settings).map((row) => partitions[row]);
    const share = sum(kept, ({ bytes }) => bytes) / sum(partitions, ({ bytes }) => bytes);
    const remainder = { share, footerBytes: sum(kept, ({ footerBytes }) => footerBytes) };
    this.#remainders.set(directories, remainder);
    return remainder;
  }
}

function verdictOn({ facts }: GroupModel, { prune }: Conjunct): ReturnType<Pruner> {
  return prune(({ name }) => facts.get(nameKey(name)));
}
