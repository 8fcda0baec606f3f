// From parquet.thrift. An index's length is the field after its offset.

export const FILE = { schema: 2, rows: 3, rowGroups: 4, keyValues: 5 } as const;
export const ELEMENT = { name: 4, fieldId: 9 } as const;
export const KEY_VALUE = { key: 1, value: 2 } as const;
export const GROUP = { columns: 1, plainBytes: 2, rows: 3, offset: 5, storedBytes: 6 } as const;
export const CHUNK = { fileOffset: 2, metadata: 3, offsetIndex: 4, columnIndex: 6 } as const;
export const COLUMN = { path: 3, dataPage: 9, dictionaryPage: 11, statistics: 12 } as const;
export const STATISTICS = { nullCount: 3, nanCount: 9 } as const;
export const OFFSET_INDEX = { pages: 1 } as const;
export const PAGE = { offset: 1 } as const;
