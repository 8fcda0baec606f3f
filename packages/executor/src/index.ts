export type {
  Bucketing,
  ForeignFile,
  Overwrite,
  PartitionSpec,
  Witness,
  WriteLayout,
  WriteMode,
  WriteRequest,
  WriteSummary,
} from '@coppice/writer';
export {
  afterCancelledWrites,
  afterOtherWriters,
  afterWritesOf,
  chosenWords,
  doubtOfOneTable,
  dropPartitions,
  inOrder,
  layoutOfWrite,
  witnessIn,
  writeForeignFiles,
  writesBeside,
} from '@coppice/writer';
export { compute } from './driver/compute.ts';
export type { MemoryTable, Progress, QueryContext } from './driver/context.ts';
export { execute } from './driver/execute.ts';
export { writeTable } from './driver/write.ts';
export { gatherResult } from './memory/gathering.ts';
export { MemoryPool } from './memory/pool.ts';
export { newQueryProfile } from './pipeline/profile.ts';
