import * as coppice from '../../../dist/index.js';

export const scattered = { 'coppice.parallel.threshold': 0, 'spark.sql.parquet.columnarReaderBatchSize': 7 };

export const connect = ({ tables, config }) =>
  coppice.connect({ tables, threads: 2, config: { ...config, ...scattered } });
