import {
  addressOf,
  type Batch,
  type ColumnRef,
  compileExprs,
  type EvalContext,
  type Expr,
  flatten,
  kernels,
  layoutOf,
  newInt32s,
  type Selection,
  suitsKernels,
  takeBatch,
  threadHeap,
  type Vector,
  withScratch,
  wordsOf,
  writeWith,
} from '@coppice/core';
import { hashRows } from '../hashing/hash.ts';
import { inSlices } from '../pipeline/slices.ts';

/**
 * One bit for each key of the side that ran first, so that most rows without a match are dropped before they are
 * hashed or exchanged. It is far smaller than a hash table, and so stays in the CPU's cache.
 */
export interface KeyScreen {
  readonly bits: Int32Array;
  /** A single integer key is its own position, which is exact for ids that lie close together. */
  readonly isDirect: boolean;
}

const BITS_PER_KEY = 8;
const MOST_BITS = 2 ** 28;
/** A screen that has passed more than this share of its first rows costs more than it saves. */
const USELESS_SHARE = 0.6;
const TRIAL_ROWS = 100_000;

export async function buildKeyScreen(
  keys: readonly Expr[],
  hasNullSafe: boolean,
  layout: readonly ColumnRef[],
  batches: Iterable<Batch> & { readonly rows: number },
  context: EvalContext,
): Promise<KeyScreen> {
  const size = Math.min(MOST_BITS, 2 ** Math.ceil(Math.log2(Math.max(64, BITS_PER_KEY * batches.rows))));
  const isDirect = keys.length === 1 && !hasNullSafe && ['int32', 'exact'].includes(layoutOf(keys[0].type));
  const bits = new Int32Array(new SharedArrayBuffer(size / 8));
  const keysOf = compileExprs(keys, layout, context);
  for await (const rows of inSlices(batches, keys))
    withScratch(() => setBits(bits, positionsOf(keysOf(rows), rows.length, isDirect)));
  return { bits, isDirect };
}

export function screenStep(
  { bits, isDirect }: KeyScreen,
  keys: readonly Expr[],
  layout: readonly ColumnRef[],
  context: EvalContext,
): (batch: Batch) => Batch {
  const keysOf = compileExprs(keys, layout, context);
  let seen = 0;
  let passed = 0;
  return (batch) => {
    if (seen > TRIAL_ROWS && passed > USELESS_SHARE * seen) return batch;
    const rows = rowsWithBits(bits, positionsOf(keysOf(batch), batch.length, isDirect));
    seen += batch.length;
    passed += rows.length;
    return rows.length === batch.length ? batch : takeBatch(batch, rows);
  };
}

/** A direct position is garbage under a NULL, which matches nothing whether it passes or not. */
function positionsOf(keys: readonly Vector[], length: number, isDirect: boolean): Int32Array {
  return isDirect ? wordsOf(flatten(keys[0]))[0] : hashRows(keys, length);
}

function setBits(bits: Int32Array, positions: Int32Array): void {
  const mask = bits.length - 1;
  for (let row = 0; row < positions.length; row++) bits[(positions[row] >> 5) & mask] |= 1 << positions[row];
}

function rowsWithBits(bits: Int32Array, positions: Int32Array): Selection {
  const rows = newInt32s(positions.length);
  if (suitsKernels(rows.length) && threadHeap().holds(bits)) {
    return rows.subarray(
      0,
      writeWith(rows, (output) =>
        kernels().rowsWithBits(addressOf(bits), bits.length, addressOf(positions), rows.length, output),
      ),
    );
  }
  const mask = bits.length - 1;
  let count = 0;
  for (let row = 0; row < positions.length; row++) {
    rows[count] = row;
    count += (bits[(positions[row] >> 5) & mask] >>> positions[row]) & 1;
  }
  return rows.subarray(0, count);
}
