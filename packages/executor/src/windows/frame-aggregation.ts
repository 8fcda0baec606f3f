import {
  type Accumulator,
  type AggregateCall,
  adjacentRanges,
  allRows,
  type Batch,
  concat,
  newInt32s,
  own,
  type Ranges,
  take,
  takeBatch,
  type Vector,
  withScratch,
} from '@coppice/core';
import { accumulatorFor } from '../aggregation/accumulator-for.ts';
import { countPairs, pairsOf } from '../joins/pairs.ts';
import { distinctFrames } from './frames.ts';
import type { Outside } from './stretch.ts';

/** Each level of the tree has a state for every 2^this items of the level below. */
const BLOCK_BITS = 2;
const BLOCK_SIZE = 1 << BLOCK_BITS;
/** Frames this short on average gain nothing from a coarser level. */
const SHORT_FRAME = 2 * BLOCK_SIZE;
const ITEMS_AT_ONCE = 8192;
const FRAMES_AT_ONCE = 8192;
/** What the states of the frames in hand should take at most, and the rows that they may always cover. */
const STATE_BYTES = 16 << 20;
const LEAST_COVERED_ROWS = 65_536;

/** An aggregate of each frame of the rows, whose columns are its inputs. Frames never move back. */
export function aggregateFrames(call: AggregateCall, rows: Batch, everyFrame: Ranges, outside?: Outside): Vector {
  const { frames, places } = distinctFrames(everyFrame);
  const { starts, ends } = frames;
  const tree = new StateTree(call, rows, countPairs(frames) > 2 * rows.length);
  const results: Vector[] = [];
  for (let from = 0, budget = LEAST_COVERED_ROWS; from < starts.length; ) {
    let [to, covered] = [from, 0];
    for (; to < starts.length && to - from < FRAMES_AT_ONCE && covered < budget; to++) covered += ends[to] - starts[to];
    const bytes = withScratch(() => {
      const accumulator = tree.over({ starts: starts.subarray(from, to), ends: ends.subarray(from, to) }, 0);
      results.push(own((outside ? tree.widened(accumulator, outside, to - from) : accumulator).result()));
      return accumulator.byteSize;
    });
    // Some states, such as a percentile's, grow with their frames.
    budget = Math.max(LEAST_COVERED_ROWS, covered * Math.min(4, STATE_BYTES / (bytes + 1)));
    from = to;
  }
  return take(concat(call.type, results), places);
}

/**
 * Level 0 is the rows, and each further level has the states of blocks of the one below. A frame is a few items at
 * either end and a frame of whole blocks between them. Neighbours mostly share that one, so each level has a fraction
 * of the frames below it, and the work is linear however wide they are. Nothing is ever subtracted, so any aggregate
 * will do, and a huge value leaves no rounding behind.
 */
class StateTree {
  readonly #call: AggregateCall;
  readonly #levels: Batch[];
  readonly #framesOverlap: boolean;

  constructor(call: AggregateCall, rows: Batch, framesOverlap: boolean) {
    this.#call = call;
    this.#levels = [rows];
    this.#framesOverlap = framesOverlap;
  }

  /** An accumulator with a group for each of these frames of the level's items. */
  over(frames: Ranges, level: number): Accumulator {
    const { length } = frames.starts;
    const accumulator = this.#accumulator(length);
    if (!this.#framesOverlap || countPairs(frames) <= SHORT_FRAME * length) {
      this.#feed(accumulator, frames, level);
      return accumulator;
    }
    const { heads, blocks, tails } = splitAtBlocks(frames);
    const coarse = distinctFrames(blocks);
    const states = this.over(coarse.frames, level + 1).state();
    this.#feed(accumulator, heads, level);
    accumulator.merge({ length, columns: states.map((state) => take(state, coarse.places)), groups: allRows(length) });
    this.#feed(accumulator, tails, level);
    return accumulator;
  }

  /** The frames of `inside`, each with the rows outside added. */
  widened(inside: Accumulator, { before, after }: Outside, length: number): Accumulator {
    const accumulator = this.#accumulator(length);
    const repeated = (state: Outside['before']): Vector[] | undefined =>
      state?.map((vector) => take(vector, newInt32s(length).fill(0)));
    for (const columns of [repeated(before), inside.state(), repeated(after)]) {
      if (columns) accumulator.merge({ length, columns, groups: allRows(length) });
    }
    return accumulator;
  }

  #accumulator(groupCount: number): Accumulator {
    const accumulator = accumulatorFor(this.#call);
    accumulator.resize(groupCount);
    return accumulator;
  }

  #level(level: number): Batch {
    if (level < this.#levels.length) return this.#levels[level];
    const length = this.#level(level - 1).length >> BLOCK_BITS;
    const accumulator = this.#accumulator(length);
    const columns = withScratch(() => {
      this.#feed(
        accumulator,
        adjacentRanges(length, () => BLOCK_SIZE),
        level - 1,
      );
      return accumulator.state().map(own);
    });
    this.#levels.push({ length, columns });
    return this.#levels[level];
  }

  /** Gives each group its range of the level's items, in their order. */
  #feed(accumulator: Accumulator, ranges: Ranges, level: number): void {
    const count = countPairs(ranges);
    if (count === 0) return;
    const items = this.#level(level);
    const pieces = pairsOf(ranges, count, (left) => Math.min(left, ITEMS_AT_ONCE));
    const feedPiece = (): boolean => {
      const piece = pieces.next();
      if (piece.done) return false;
      const rows = { ...takeBatch(items, piece.value.build), groups: piece.value.probe };
      if (level === 0) accumulator.add(rows);
      else accumulator.merge(rows);
      return true;
    };
    while (withScratch(feedPiece));
  }
}

/** The whole blocks in each frame, and the items before and after them. */
function splitAtBlocks({ starts, ends }: Ranges): Record<'heads' | 'blocks' | 'tails', Ranges> {
  const [headEnds, tailStarts, blockStarts, blockEnds] = Array.from({ length: 4 }, () => newInt32s(starts.length));
  for (let i = 0; i < starts.length; i++) {
    const first = (starts[i] + BLOCK_SIZE - 1) >> BLOCK_BITS;
    const last = Math.max(first, ends[i] >> BLOCK_BITS);
    blockStarts[i] = first;
    blockEnds[i] = last;
    headEnds[i] = Math.min(first << BLOCK_BITS, ends[i]);
    tailStarts[i] = Math.min(last << BLOCK_BITS, ends[i]);
  }
  return {
    heads: { starts, ends: headEnds },
    blocks: { starts: blockStarts, ends: blockEnds },
    tails: { starts: tailStarts, ends },
  };
}
