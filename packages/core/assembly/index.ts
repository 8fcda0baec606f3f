// The inner loops of the engine. Every argument that names memory is an address in the thread's heap, where each
// block has 64 spare bytes after it: a kernel may load and store whole SIMD words past the end of its data.
// A kernel trusts the extents that it is given, and nothing that it reads inside them.

export { combineDoubles } from './arithmetic';
export { bloomMayContain } from './bloom';
export { copyBytes } from './copy';
export { decodeDeltas } from './delta';
export {
  countByGroup,
  extremeOf,
  improvingRows,
  placeWords,
  sumByGroup,
  sumMagnitudes,
  translateCodes,
  wordsToDoubles,
} from './grouping';
export { readHybrid, skipRunOf, startHybrid, startPacked } from './hybrid';
export { countEqual, mixWords, orderByPartition, rejectOutside, rowsWithBits, splitIntegers } from './keys';
export { countLevels, markValues, rankRows, shapeLevels } from './levels';
export { decompressLz4 } from './lz4';
export { narrowInt64s, splitByteArrays, widenIntegers } from './plain';
export { doublesWithin, gatherValues, packRanges, scatterValues, selectRows, wordsWithin } from './rows';
export { searchRanges } from './search';
export { insertTags, lookUpTags } from './slots';
export { decompressSnappy } from './snappy';
export { skipThrift, skipThriftStructs } from './thrift';
export { hashRanges } from './xxhash';
export { decompressZstd } from './zstd/frames';
