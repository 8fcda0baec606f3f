import { atOnce, type Batch, concat, type Field } from '@coppice/core';
import { toArrowTable } from '@coppice/core/arrow';
import { tableToIPC } from 'apache-arrow';
import type { Literal, Read, Relation } from '../protocol/messages.ts';
import { cannotRunRemotely } from './refusal.ts';

/** Half of the largest request that Spark takes by default. */
const MOST_UPLOADED_BYTES = 64 << 20;

export interface HeldRows {
  readonly columns: readonly Field[];
  readonly batches: readonly Batch[];
}

/** The tables of a statement. They travel with it, so the server keeps nothing between statements. */
export class Sources {
  readonly #references: Relation[] = [];
  /** The server makes them views for a moment, in a session that other statements share. */
  readonly #prefix = `t${crypto.randomUUID().slice(-12)}`;
  readonly #names = new Map<unknown, string>();
  #uploadedBytes = 0;

  /** Gives the name to read it by. */
  read(read: Read): string {
    return this.#named(read, () => ({ read }));
  }

  /** Its columns are `c0`, `c1` and so on. */
  upload(key: unknown, subject: string, { columns, batches }: HeldRows): string {
    return this.#named(key, () => {
      // Spark 4.0 reads only the first batch.
      const whole = {
        length: batches.reduce((sum, { length }) => sum + length, 0),
        columns: columns.map(({ type }, i) =>
          concat(
            type,
            batches.map((batch) => batch.columns[i]),
          ),
        ),
      };
      const fields = columns.map(({ type }, i) => ({ name: `c${i}`, type }));
      const arrow = tableToIPC(atOnce(toArrowTable(fields, [whole])), 'stream');
      this.#uploadedBytes += arrow.length;
      if (this.#uploadedBytes <= MOST_UPLOADED_BYTES) return { rows: { arrow } };
      const hint = 'Write its rows to a folder that the cluster can read, on a connection without remote.';
      throw cannotRunRemotely(
        `${subject}, with which a statement would upload over ${MOST_UPLOADED_BYTES >> 20} MB,`,
        hint,
      );
    });
  }

  /** The statement with its tables. */
  around(text: string, parameters: Readonly<Record<string, { literal: Literal }>>): Relation {
    // Spark 4.1 binds parameters as values only in SQL that comes with tables.
    if (this.#references.length === 0) this.#named(this, () => ({ sql: { text: 'SELECT true', parameters: {} } }));
    return { withRelations: { root: { sql: { text, parameters } }, references: this.#references } };
  }

  #named(key: unknown, relation: () => Relation): string {
    const known = this.#names.get(key);
    if (known !== undefined) return known;
    const name = `${this.#prefix}_${this.#names.size}`;
    this.#references.push({ alias: { input: relation(), name } });
    this.#names.set(key, name);
    return name;
  }
}
