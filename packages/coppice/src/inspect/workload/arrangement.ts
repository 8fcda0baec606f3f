import { type ColumnRef, nameKey } from '@coppice/core';
import type { ColumnFacts } from '@coppice/scanner';
import type { Partition } from '../census.ts';
import type { Layout } from '../report.ts';
import { groupedBy, sum } from '../sample.ts';
import { groupRows, targetBytes } from '../statements.ts';
import { partitionsBy, type Survey } from '../survey.ts';
import { exactFacts, leadingFacts, sampledFacts } from './group-facts.ts';
import { Rows } from './rows.ts';

/** Fewer sampled rows than this would show a row group's ranges as narrower than they are. */
const FEWEST_GROUP_ROWS = 48;

/** Some of a table's row groups, which are alike. */
export interface GroupModel {
  readonly rows: number;
  readonly count: number;
  /** By `nameKey`. */
  readonly facts: ReadonlyMap<string, ColumnFacts | undefined>;
}

export interface Directories {
  readonly partitions: readonly Partition[];
  readonly values: Rows;
}

/** How a table's rows lie, or would lie: all of its partitions, and a sample of its row groups. */
export interface Arrangement {
  readonly directories: Directories;
  readonly groups: readonly GroupModel[];
}

/** Gives a table's arrangement as it is, and as a rewrite would leave it. */
export class Arranger {
  readonly #survey: Survey;
  readonly #columns: readonly ColumnRef[];
  readonly #sample: Rows;
  readonly #directories = new Map<string, Directories>();

  constructor(survey: Survey, columns: readonly ColumnRef[], sample: Rows) {
    this.#survey = survey;
    this.#columns = columns;
    this.#sample = sample;
  }

  present(): Arrangement {
    const { visit, census, footers } = this.#survey;
    const inputs = this.#columns.map((column) => [nameKey(column.name), footers.shape.inputOf(column, [])] as const);
    const groups = footers.groups.map(({ rows, weight, evidence }) => ({
      rows: rows * weight,
      count: weight,
      facts: new Map(inputs.map(([key, input]) => [key, evidence[input]?.facts])),
    }));
    return { directories: this.#named(visit.table.partitionColumns, census.partitions), groups };
  }

  /** Sorts the sample as the writer would sort the table, and cuts it where row groups would end. */
  rewritten({ partitionBy, sortBy }: Layout): Arrangement {
    const rowGroupRows = groupRows(this.#survey);
    const rowsPerPick = this.#survey.footers.rows / this.#sample.length;
    const isSampled = rowsPerPick > 1;
    const size = Math.max(FEWEST_GROUP_ROWS, rowGroupRows / rowsPerPick);
    const keys = sortBy.map((name) => this.#sample.ranksOf(name));
    const compare = (a: number, b: number): number => keys.reduce((order, ranks) => order || ranks[a] - ranks[b], 0);
    const groups = this.#split(partitionBy).flatMap((partition) => {
      const order = keys.length > 0 ? partition.sort(compare) : partition;
      return Array.from({ length: Math.ceil(order.length / size) }, (_, i): GroupModel => {
        const [start, end] = [Math.floor(i * size), Math.floor((i + 1) * size)];
        const members = order.slice(start, end);
        // Values that the sample missed lie between two groups, and belong to one of them.
        const withNext = isSampled ? order.slice(start, end + 1) : members;
        const factsOf = (column: ColumnRef): ColumnFacts => {
          if (column.name === sortBy[0]) return leadingFacts(this.#sample, column, withNext, isSampled);
          const judge = isSampled && !partitionBy.includes(column.name) ? sampledFacts : exactFacts;
          return judge(this.#sample, column.name, members);
        };
        const facts = this.#columns.map((column) => [nameKey(column.name), factsOf(column)] as const);
        const rows = members.length * rowsPerPick;
        return { rows, count: Math.max(1, rows / rowGroupRows), facts: new Map(facts) };
      });
    });
    return { directories: this.directoriesBy(partitionBy), groups };
  }

  /** Today's partition columns are known in full from the listing, and any others from the sample. */
  directoriesBy(names: readonly string[]): Directories {
    const known = this.#directories.get(JSON.stringify(names));
    if (known) return known;
    const { visit, footers, rule } = this.#survey;
    const bytesPerPick = sum(footers.columnBytes, (bytes) => bytes) / this.#sample.length;
    const found = names.every((name) => visit.table.partitionColumns.includes(name))
      ? partitionsBy(names, this.#survey)
      : this.#split(names).map((rows) => ({
          values: names.map((name) => this.#sample.valuesOf(name)[rows[0]]),
          bytes: rows.length * bytesPerPick,
        }));
    const target = targetBytes(rule, visit.environment.settings);
    const partitions = found.map(({ values, bytes }) => ({ values, bytes, files: Math.ceil(bytes / target) }));
    const directories = this.#named(names, partitions);
    this.#directories.set(JSON.stringify(names), directories);
    return directories;
  }

  #named(names: readonly string[], partitions: readonly Partition[]): Directories {
    const fields = names.flatMap((name) => this.#columns.filter((column) => column.name === name));
    const values = partitions.map((partition) => partition.values);
    return { partitions, values: new Rows(fields, values) };
  }

  /** The sample's rows, by partition. */
  #split(names: readonly string[]): number[][] {
    const all = Array.from({ length: this.#sample.length }, (_, row) => row);
    return names
      .map((name) => this.#sample.ranksOf(name))
      .reduce((parts, ranks) => parts.flatMap((part) => groupedBy(part, (row) => ranks[row])), [all]);
  }
}
