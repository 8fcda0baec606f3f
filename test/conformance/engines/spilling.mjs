import * as coppice from '../../../dist/index.js';

// With one byte of memory, every row that an operator has to keep goes to disk.
export const connect = ({ tables, config }) => coppice.connect({ tables, threads: 1, memoryLimit: 1, config });
