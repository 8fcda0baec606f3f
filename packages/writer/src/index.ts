export { afterCancelledWrites, afterWritesIn, afterWritesOf } from './commit/open-writes.ts';
export { Partitions } from './files/partitions.ts';
export type { ForeignFile, Place, PlacedRowGroups } from './files/staged-files.ts';
export type * from './formats/committer.ts';
export { layoutOfWrite, type WriteLayout } from './layout.ts';
export { type Encoding, encodingOf, loadEncoder, type RowGroupEncoder } from './parquet/row-group.ts';
export { wholeFile } from './parquet/whole-file.ts';
export type * from './request.ts';
export { dropPartitions, writeForeignFiles, writeRowGroups } from './write.ts';
