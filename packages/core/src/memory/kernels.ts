import { readFileSync } from 'node:fs';
import { assetUrl } from './assets.ts';
import { threadHeap } from './heap.ts';

/** A place in the thread's heap. */
type Address = number;
/** 1 or 0. */
type Flag = number;

/** The bytes that `startHybrid` needs for its state. */
export const HYBRID_STATE_BYTES = 32;

/** The exports of `assembly/index.ts`, where each is described. */
export interface Kernels {
  bloomMayContain(bitset: Address, blocks: number, key: Address, keyLength: number): Flag;
  copyBytes(target: Address, source: Address, length: number): void;
  countLevels(levels: Address, count: number, level: number): number;
  decodeDeltas(input: Address, length: number, output: Address, count: number, size: number): number;
  decompressLz4(input: Address, inputLength: number, output: Address, outputLength: number): Flag;
  decompressSnappy(input: Address, inputLength: number, output: Address, outputLength: number): Flag;
  decompressZstd(input: Address, inputLength: number, output: Address, outputLength: number): Flag;
  markValues(levels: Address, count: number, slotLevel: number, valueLevel: number, valid: Address): number;
  narrowInt64s(input: Address, count: number, output: Address): Flag;
  rankRows(valid: Address, count: number, rows: Address, rowCount: number, blocks: Address, ranks: Address): void;
  readHybrid(state: Address, output: Address, size: number, count: number, most: number): Flag;
  skipThrift(input: Address, length: number, position: number, type: number): number;
  skipThriftStructs(input: Address, length: number, position: number, count: number, starts: Address): number;
  skipRunOf(state: Address, count: number, value: number): Flag;
  splitByteArrays(
    page: Address,
    pageLength: number,
    position: number,
    count: number,
    starts: Address,
    ends: Address,
  ): number;
  shapeLevels(
    definitions: Address,
    repetitions: Address,
    count: number,
    slotDefinition: number,
    slotRepetition: number,
    presentAt: number,
    valid: Address,
    offsets: Address,
  ): number;
  startHybrid(state: Address, input: Address, length: number, width: number): void;
  startPacked(state: Address, input: Address, length: number, width: number): void;
  widenIntegers(input: Address, count: number, width: number, output: Address): void;

  combineDoubles(
    a: Address,
    aStep: number,
    aFactor: number,
    b: Address,
    bStep: number,
    bFactor: number,
    multiplies: Flag,
    zero: number,
    limit: number,
    count: number,
    output: Address,
  ): Flag;
  doublesWithin(doubles: Address, count: number, least: number, most: number, output: Address): void;
  gatherValues(values: Address, size: number, rows: Address, count: number, output: Address): void;
  packRanges(bytes: Address, starts: Address, ends: Address, valid: Address, count: number, output: Address): void;
  scatterValues(values: Address, size: number, rows: Address, count: number, length: number, output: Address): void;
  searchRanges(
    bytes: Address,
    starts: Address,
    ends: Address,
    count: number,
    needle: Address,
    length: number,
    output: Address,
  ): void;
  selectRows(condition: Address, valid: Address, count: number, output: Address): number;
  wordsWithin(words: Address, count: number, least: number, most: number, output: Address): void;

  countEqual(words: Address, count: number, word: number): number;
  insertTags(
    slots: Address,
    words: number,
    tags: Address,
    count: number,
    firstId: number,
    ids: Address,
    newRows: Address,
  ): number;
  lookUpTags(slots: Address, words: number, tags: Address, count: number, ids: Address): void;
  mixWords(hashes: Address, words: Address, count: number, factor: number): void;
  orderByPartition(hashes: Address, count: number, partitions: number, ends: Address, order: Address): void;
  rejectOutside(words: Address, count: number, least: number, most: number, ids: Address): void;
  rowsWithBits(bits: Address, words: number, positions: Address, count: number, output: Address): number;
  splitIntegers(doubles: Address, count: number, lows: Address, highs: Address): void;

  countByGroup(valid: Address, groups: Address, count: number, counts: Address): void;
  extremeOf(values: Address, count: number, sign: number): number;
  hashRanges(bytes: Address, starts: Address, ends: Address, count: number, seed: number, output: Address): void;
  improvingRows(values: Address, groups: Address, count: number, sign: number, bests: Address, output: Address): number;
  placeWords(
    words: Address,
    count: number,
    least: number,
    most: number,
    stride: number,
    base: number,
    adds: Flag,
    tags: Address,
  ): Flag;
  sumByGroup(values: Address, valid: Address, groups: Address, count: number, sums: Address): void;
  sumMagnitudes(values: Address, count: number): number;
  translateCodes(table: Address, codes: Address, count: number, bias: number, output: Address): number;
  wordsToDoubles(words: Address, count: number, output: Address): void;
}

let loaded: Kernels | undefined;

/** This thread's kernels, loaded on first use. */
export function kernels(): Kernels {
  loaded ??= new WebAssembly.Instance(new WebAssembly.Module(readFileSync(assetUrl('kernels.wasm'))), {
    env: { memory: threadHeap().memory },
  }).exports as Kernels;
  return loaded;
}
