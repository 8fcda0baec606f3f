import { type ColumnRef, nameKey } from '@coppice/core';
import type { ColumnFacts, Evidence } from '@coppice/scanner';
import type { Layout } from '../report.ts';
import { groupedBy, sum } from '../sample.ts';
import { groupRows } from '../statements.ts';
import { partitionsBy, type Survey } from '../survey.ts';
import { asTheyAre, asWritten, type CostedPartition } from './footer-cost.ts';
import { exactFacts, leadingFacts, type Presence, sampledFacts } from './group-facts.ts';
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

/** One that exists, and so has a footer. */
export interface PresentGroup extends GroupModel {
  /** By `nameKey`. */
  readonly evidence: ReadonlyMap<string, Evidence | undefined>;
}

export interface Directories {
  readonly partitions: readonly CostedPartition[];
  readonly values: Rows;
}

/** How a table's rows lie, or would lie: all of its partitions, and a sample of its row groups. */
export interface Arrangement<Group extends GroupModel = GroupModel> {
  readonly directories: Directories;
  readonly groups: readonly Group[];
}

/** Gives a table's arrangement as it is, and as a rewrite would leave it. */
export class Arranger {
  readonly #survey: Survey;
  readonly #columns: readonly ColumnRef[];
  readonly #sample: Rows;
  /** For each of the columns, unless the sample is the whole table. */
  readonly #presence: readonly (Presence | undefined)[];
  readonly #directories = new Map<string, Directories>();

  constructor(survey: Survey, columns: readonly ColumnRef[], sample: Rows) {
    this.#survey = survey;
    this.#columns = columns;
    this.#sample = sample;
    const isSampled = sample.length < survey.footers.rows;
    this.#presence = columns.map((column) => (isSampled ? presenceOf(column, survey) : undefined));
  }

  present(): Arrangement<PresentGroup> {
    const { visit, footers } = this.#survey;
    const inputs = this.#columns.map((column) => [nameKey(column.name), footers.shape.inputOf(column, [])] as const);
    const groups = footers.groups.map(({ rows, weight, evidence }) => ({
      rows: rows * weight,
      count: weight,
      facts: new Map(inputs.map(([key, input]) => [key, evidence[input]?.facts])),
      evidence: new Map(inputs.map(([key, input]) => [key, evidence[input]])),
    }));
    return { directories: this.#named(visit.table.partitionColumns, asTheyAre(this.#survey)), groups };
  }

  /** Sorts the sample as the writer would sort the table, and cuts it where row groups would end. */
  rewritten({ partitionBy, sortBy }: Layout): Arrangement {
    const rowGroupRows = groupRows(this.#survey);
    const rowsPerPick = this.#survey.footers.rows / this.#sample.length;
    const size = Math.max(FEWEST_GROUP_ROWS, rowGroupRows / rowsPerPick);
    const keys = sortBy.map((name) => this.#sample.ranksOf(name));
    const compare = (a: number, b: number): number => keys.reduce((order, ranks) => order || ranks[a] - ranks[b], 0);
    const groups = this.#split(partitionBy).flatMap((partition) => {
      const order = keys.length > 0 ? partition.sort(compare) : partition;
      return Array.from({ length: Math.ceil(order.length / size) }, (_, i): GroupModel => {
        const [start, end] = [Math.floor(i * size), Math.floor((i + 1) * size)];
        const members = order.slice(start, end);
        const factsOf = (column: ColumnRef, inTable: Presence | undefined): ColumnFacts => {
          if (column.name === sortBy[0]) return leadingFacts(this.#sample, column, order, [start, end], inTable);
          return inTable && !partitionBy.includes(column.name)
            ? sampledFacts(this.#sample, column.name, members, inTable)
            : exactFacts(this.#sample, column.name, members);
        };
        const facts = this.#columns.map(
          (column, c) => [nameKey(column.name), factsOf(column, this.#presence[c])] as const,
        );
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
    const { visit, footers } = this.#survey;
    const bytesPerPick = sum(footers.columnBytes, (bytes) => bytes) / this.#sample.length;
    const found = names.every((name) => visit.table.partitionColumns.includes(name))
      ? partitionsBy(names, this.#survey)
      : this.#split(names).map((rows) => ({
          values: names.map((name) => this.#sample.valuesOf(name)[rows[0]]),
          bytes: rows.length * bytesPerPick,
        }));
    const partitions = found.map((partition) => asWritten(partition, this.#survey));
    const directories = this.#named(names, partitions);
    this.#directories.set(JSON.stringify(names), directories);
    return directories;
  }

  #named(names: readonly string[], partitions: readonly CostedPartition[]): Directories {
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

/** The footers count every row, where a sample misses what is rare. What they do not rule out may be there. */
function presenceOf(column: ColumnRef, { footers }: Survey): Presence {
  const input = footers.shape.inputOf(column, []);
  const all = footers.groups.map(({ evidence }) => evidence[input]?.facts);
  return {
    mayBeNull: all.some((facts) => facts?.mayBeNull ?? true),
    mayHaveValue: all.some((facts) => facts?.mayHaveValue ?? true),
  };
}
