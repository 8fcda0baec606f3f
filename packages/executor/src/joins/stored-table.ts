import { writeWide } from '@coppice/core';
import { isTypedArray, replacingParts } from '../memory/plain-data.ts';
import { BlockBuilder, type SharedBlock } from '../memory/shared-block.ts';
import type { JoinTable } from './hash-table.ts';

/** A broadcast table whose arrays lie in one block. In its `shape`, each is a `StoredArray`. */
export interface StoredTable {
  readonly block: SharedBlock;
  readonly shape: unknown;
}

interface StoredArray {
  /** Which of `CLASSES` it has, or -1 for bigints as pairs of limbs. */
  readonly classIndex: number;
  readonly position: number;
  readonly length: number;
}

const CLASSES = [Uint8Array, Int32Array, Float64Array, BigInt64Array];

export function storeTable(table: JoinTable): StoredTable {
  const builder = new BlockBuilder();
  const shape = replacingParts(table, (part): StoredArray | undefined => {
    const array = isWide(part) ? limbsOf(part) : part;
    if (!isTypedArray(array)) return undefined;
    const classIndex = CLASSES.findIndex((Class) => part instanceof Class);
    return { classIndex, position: builder.put(array), length: array.length };
  });
  return { block: builder.build(), shape };
}

/** The casts hold because the shape is that of a table. */
export function loadTable({ block: { buffer }, shape }: StoredTable): JoinTable {
  return replacingParts(shape, (part) => {
    if (!('classIndex' in part)) return undefined;
    const { classIndex, position, length } = part as StoredArray;
    if (classIndex < 0) return fromLimbs(new BigInt64Array(buffer, position, length));
    return Reflect.construct(CLASSES[classIndex], [buffer, position, length]);
  }) as JoinTable;
}

/** Decimals past 18 digits are in a plain array, which the calling thread would have to copy for each worker. */
function isWide(part: object): part is readonly bigint[] {
  return Array.isArray(part) && part.every((item) => typeof item === 'bigint');
}

function limbsOf(values: readonly bigint[]): BigInt64Array {
  const limbs = new BigInt64Array(2 * values.length);
  writeWide(values, limbs, 2);
  return limbs;
}

function fromLimbs(limbs: BigInt64Array): bigint[] {
  return Array.from(
    { length: limbs.length / 2 },
    (_, i) => (limbs[2 * i + 1] << 64n) | BigInt.asUintN(64, limbs[2 * i]),
  );
}
