import {
  CoppiceError,
  castValue,
  compareValues,
  type EvalContext,
  type Field,
  nameKey,
  STRING,
  typeName,
  type Value,
  valueToString,
} from '@coppice/core';
import type { Add, Strings } from './log/actions.ts';
import type { Schema } from './schema.ts';

export const UTC: EvalContext = { timeZone: 'UTC' };

/** Partition values as the log spells them: as text, under physical names, with `''` for NULL too. */
export class PartitionValues {
  readonly #columns: readonly Field[];
  readonly #keys: readonly string[];
  readonly #location: string;
  readonly #context: EvalContext;
  /** The files of one partition share a list. */
  readonly #lists = new Map<string, readonly Value[]>();

  constructor(schema: Schema, location: string, context: EvalContext) {
    this.#columns = schema.partitionColumns;
    this.#keys = this.#columns.map(({ name }) => schema.locate([name])?.names[0] ?? name);
    this.#location = location;
    this.#context = context;
  }

  read(add: Add): readonly Value[] {
    const texts = this.#textsOf(add);
    const identity = texts.length === 1 ? texts[0] : JSON.stringify(texts);
    let values = this.#lists.get(identity);
    if (values === undefined) {
      values = texts.map((text, i) => this.#parse(text, this.#columns[i], add));
      this.#lists.set(identity, values);
    }
    return values;
  }

  /** One for each partition column. Timestamps are in UTC and say so, so that every reader takes them alike. */
  spell(values: readonly Value[]): (string | null)[] {
    return this.#columns.map(({ name, type }, i) => {
      const text = values[i] === null ? '' : valueToString(values[i], type, UTC);
      if (text === '') return null;
      const spelled = type.kind === 'timestamp' ? isoSpelling(text) : text;
      if (compareValues(castValue(spelled, STRING, type, UTC, 'try'), values[i]) === 0) return spelled;
      const message = `Partition column "${name}" cannot hold ${JSON.stringify(text)}: it would read back as another value.`;
      throw new CoppiceError({ code: 'INVALID_PARTITION_VALUE', message, hint: 'Partition by its hex().' });
    });
  }

  write(values: readonly Value[]): Strings {
    return Object.fromEntries(this.spell(values).map((text, i) => [this.#keys[i], text]));
  }

  /** For a file in the same partition, in the very same words. */
  copy(add: Add): Strings {
    return Object.fromEntries(this.#textsOf(add).map((text, i) => [this.#keys[i], text || null]));
  }

  #textsOf(add: Add): string[] {
    const given = (this.#keys.length > 0 && add.partitionValues) || {};
    return this.#keys.map((key) => textUnder(given, key) ?? '');
  }

  #parse(text: string, { name, type }: Field, { path }: Add): Value {
    if (text === '') return null;
    const value = castValue(text, STRING, type, this.#context, 'try');
    if (value !== null) return value;
    throw new CoppiceError({
      code: 'INVALID_PARTITION_VALUE',
      message: `The log of ${this.#location} gives ${path} the value '${text}' for "${name}", which is ${typeName(type)}.`,
      path: this.#location,
      hint: 'The program that wrote that file must mend its record.',
    });
  }
}

function textUnder(given: Strings, key: string): string | null | undefined {
  if (Object.hasOwn(given, key)) return given[key];
  return Object.entries(given).find(([name]) => nameKey(name) === nameKey(key))?.[1];
}

function isoSpelling(text: string): string {
  const [day, time, fraction = ''] = text.split(/[ .]/);
  return `${day}T${time}.${fraction.padEnd(6, '0')}Z`;
}
