import {
  arrayType,
  BIGINT,
  type ColumnRef,
  CoppiceError,
  type DataType,
  type Expr,
  INT,
  inList,
  literal,
  resolveCase,
  resolveSubscript,
  TINYINT,
  type Value,
} from '@coppice/core';
import type { ColumnIds } from '../../logical/context.ts';
import type { Meaning } from '../../logical/equivalence.ts';
import type { Plan } from '../../logical/plan.ts';

const MAX_KEYS = 64;

/**
 * Grouping sets as one aggregate. Each input row is repeated once for each set, whose number is one more key.
 * A key is NULL in the copies for the sets that lack it, and one that all sets have is left alone, so filters on it prune.
 */
export class Expansion {
  readonly setNumber: ColumnRef;
  readonly #sets: readonly ReadonlySet<Meaning>[];

  constructor(sets: readonly ReadonlySet<Meaning>[], ids: ColumnIds) {
    this.#sets = sets;
    this.setNumber = ids.newColumn('grouping_set', INT, false);
  }

  repeat(input: Plan): Plan {
    const array = literal([...this.#sets.keys()], arrayType(INT));
    return { kind: 'generate', array, element: this.setNumber, outer: false, input };
  }

  masked(key: Meaning, expr: Expr): Expr {
    const numbers = this.#sets.flatMap((set, i) => (set.has(key) ? [literal(i, INT)] : []));
    if (numbers.length === this.#sets.length) return expr;
    if (numbers.length === 0) return literal(null, expr.type);
    return resolveCase([{ when: inList(this.setNumber, numbers), result: expr }], undefined, 'case');
  }

  /** 1 where the row's set lacks the key. */
  grouping(key: Meaning, keys: readonly Meaning[]): Expr {
    if (!keys.includes(key)) {
      const message = 'The argument of grouping is not a key of GROUP BY.';
      throw new CoppiceError({ code: 'GROUPING_COLUMN_MISMATCH', message, hint: 'Write it as GROUP BY does.' });
    }
    return this.#bySet((set) => (set.has(key) ? 0 : 1), TINYINT);
  }

  /** A bit of `grouping` for each key, the last lowest. */
  groupingId(asked: readonly Meaning[], keys: readonly Meaning[]): Expr {
    if (asked.length > 0 && (asked.length !== keys.length || asked.some((key, i) => key !== keys[i]))) {
      const message = 'The arguments of grouping_id must be all keys of GROUP BY, in their order.';
      throw new CoppiceError({ code: 'GROUPING_ID_COLUMN_MISMATCH', message, hint: 'Write grouping_id().' });
    }
    if (keys.length > MAX_KEYS) {
      const message = `grouping_id has room for ${MAX_KEYS} keys, and there are ${keys.length}.`;
      throw new CoppiceError({ code: 'GROUPING_SIZE_LIMIT_EXCEEDED', message, hint: 'Use grouping on single keys.' });
    }
    const bits = (set: ReadonlySet<Meaning>): bigint =>
      keys.reduce((id, key) => id * 2n + (set.has(key) ? 0n : 1n), 0n);
    return this.#bySet((set) => BigInt.asIntN(MAX_KEYS, bits(set)), BIGINT);
  }

  #bySet(value: (set: ReadonlySet<Meaning>) => Value, type: DataType): Expr {
    return resolveSubscript(literal(this.#sets.map(value), arrayType(type)), this.setNumber);
  }
}
