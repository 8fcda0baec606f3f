import {
  type DataType,
  distinctNames,
  type Field,
  ITEMS_PER_STEP,
  isNullAt,
  noSteps,
  type Steps,
  type Vector,
  valueReader,
} from '@coppice/core';
import { converter, type Form, type Growing, recordBuilder } from './convert.ts';

/** Converts a vector's value at a row. Only one that holds a list can be too long for one step. */
export type Reader<T> = (
  | { readonly atOnce: (row: number) => T; readonly inSteps?: undefined }
  | { readonly inSteps: (row: number) => Steps<T> }
) & {
  /** How many items one value counts for, if more than one. */
  readonly weight?: number;
};

const FIELDS_PER_ITEM = 64;

/** Readers that share one pace, so that a step is as short for one long list as for many short ones. */
export class PacedReaders<T> {
  readonly #form: Form<T>;
  #count = 0;

  constructor(form: Form<T>) {
    this.#form = form;
  }

  *fill<Item, Whole>(whole: Growing<Item, Whole>, reader: Reader<Item>, start: number, end: number): Steps<Whole> {
    for (let row = start; row < end; row++) {
      whole.add(reader.inSteps ? yield* reader.inSteps(row) : reader.atOnce(row));
      this.#count += reader.weight ?? 1;
      if (this.#count < ITEMS_PER_STEP) continue;
      this.#count = 0;
      yield;
    }
    return whole.value;
  }

  /** For rows and structs alike. What depends only on the fields is prepared once, for every batch. */
  ofRecords<Item>(
    fields: readonly Field[],
    finish: (record: Record<string, T>) => Item,
  ): (columns: readonly Vector[]) => Reader<Item> {
    const names = distinctNames(fields);
    const build = recordBuilder(fields, this.#form, names);
    const weight = Math.ceil(fields.length / FIELDS_PER_ITEM);
    return (columns) => {
      const long = columns.flatMap((column, i) => {
        const inSteps = this.#inSteps(column, fields[i].type);
        return inSteps ? [{ position: i, inSteps }] : [];
      });
      const values = columns.map(valueReader);
      for (const { position } of long) values[position] = () => null;
      const withoutLong = (row: number): Record<string, T> => build((i) => values[i](row));
      if (long.length === 0) return { weight, atOnce: (row) => finish(withoutLong(row)) };
      return {
        weight,
        *inSteps(row) {
          const record = withoutLong(row);
          for (const { position, inSteps } of long) record[names[position]] = yield* inSteps(row);
          return finish(record);
        },
      };
    };
  }

  ofVector(vector: Vector, type: DataType): Reader<T> {
    const inSteps = this.#inSteps(vector, type);
    if (inSteps) return { inSteps };
    const [read, convert] = [valueReader(vector), converter(type, this.#form)];
    return { atOnce: (row) => convert(read(row)) };
  }

  #inSteps(vector: Vector, type: DataType): ((row: number) => Steps<T>) | undefined {
    const present = this.#presentInSteps(vector, type);
    const missing = this.#form.null;
    return present && ((row) => (isNullAt(vector, row) ? noSteps(missing) : present(row)));
  }

  #presentInSteps(vector: Vector, type: DataType): ((row: number) => Steps<T>) | undefined {
    const form = this.#form;
    if (vector.kind === 'dictionary') {
      const entry = this.#presentInSteps(vector.dictionary, type);
      return entry && ((row) => entry(vector.codes[row]));
    }
    if (vector.kind === 'struct' && type.kind === 'struct')
      return this.ofRecords(type.fields, form.struct)(vector.fields).inSteps;
    if (vector.kind !== 'list') return undefined;
    const { starts, ends } = vector;
    if (type.kind === 'array') {
      const elements = this.ofVector(vector.elements, type.element);
      return (row) => this.fill(form.array(), elements, starts[row], ends[row]);
    }
    if (type.kind !== 'map' || vector.elements.kind !== 'struct') return undefined;
    const [keys, values] = vector.elements.fields;
    const entries = pairs(this.ofVector(keys, type.key), this.ofVector(values, type.value));
    return (row) => this.fill(form.map(), entries, starts[row], ends[row]);
  }
}

function pairs<T>(keys: Reader<T>, values: Reader<T>): Reader<[T, T]> {
  if (!keys.inSteps && !values.inSteps) return { atOnce: (row) => [keys.atOnce(row), values.atOnce(row)] };
  return {
    *inSteps(row) {
      const key = keys.inSteps ? yield* keys.inSteps(row) : keys.atOnce(row);
      return [key, values.inSteps ? yield* values.inSteps(row) : values.atOnce(row)];
    },
  };
}
