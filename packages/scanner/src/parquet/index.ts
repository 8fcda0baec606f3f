export { decodeBound } from './columns/stored-value.ts';
export type { Chunk, Extent, RawStatistics } from './metadata/chunk.ts';
export type { ColumnOrder, Footer, RowGroup } from './metadata/footer.ts';
export type { ColumnIndex } from './metadata/page-index.ts';
export { FooterCache, readFooter } from './metadata/read-footer.ts';
export { type ColumnReader, RowGroupReader, type RowRange } from './row-group-reader.ts';
export { type BoundColumn, type BoundLeaf, bindColumn, leafAt, leavesOf } from './schema/bind.ts';
export { approximatedColumn, fileColumns } from './schema/file-schema.ts';
export { type FieldMapping, mappingNamed } from './schema/mapping.ts';
