export * from './formats/file-statistics.ts';
export * from './formats/json.ts';
export { readColumns } from './formats/read-columns.ts';
export * from './formats/recognize.ts';
export type * from './formats/snapshot.ts';
export { declaredShape, discover } from './lake/discover.ts';
export { sameName } from './lake/layout.ts';
export { listFiles } from './lake/list-files.ts';
export { mergeFields } from './lake/merge-schemas.ts';
export { partitionNameOf } from './lake/partition-names.ts';
export { declaredValue } from './lake/partition-values.ts';
export { type PathGroup, SeveralTables } from './lake/parts.ts';
export { rootFolders } from './lake/root.ts';
export * from './lake/segments.ts';
export { differsFromSightings } from './lake/sightings.ts';
export { Snapshot } from './lake/snapshot.ts';
export * from './lake/types.ts';
export {
  columnBinder,
  columnWithNanos,
  type Footer,
  FooterCache,
  fileColumns,
  leavesOf,
  readFooter,
  TAIL_BYTES,
} from './parquet/index.ts';
export * from './parquet/schema/approximated.ts';
export { fieldsOffsetIn, followOffset, OFFSET_BYTES, PREFIX_BYTES } from './parquet/schema/arrow-schema.ts';
export { type FieldMapping, mappingNamed } from './parquet/schema/mapping.ts';
export { SPARK_SCHEMA_KEY } from './parquet/schema/spark-schema.ts';
export * from './pruner/facts.ts';
export { type PrunerInput, prunerInputs } from './pruner/inputs.ts';
export * from './pruner/pruner.ts';
export { bindFile, evidenceIn, type FileBinding, leavesUnder } from './scan/binding.ts';
export { carriedBytes } from './scan/fetch-ahead.ts';
export { FilePlanner } from './scan/file-planner.ts';
export * from './scan/profile.ts';
export * from './scan/scan-tasks.ts';
export { ScanShape } from './scan/shape.ts';
export * from './scan/task.ts';
export { type Fetcher, fetchRange, type RemoteRange } from './scan/task-file.ts';
export * from './scan/task-reader.ts';
export { type Evidence, HIDDEN_NAN } from './statistics/evidence.ts';
