import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as coppice from '../../../dist/index.js';
import { scattered } from './scattered.mjs';

const { COPPICE_SPILL_ROOT: root, COPPICE_SPILL_SCATTERED: isScattered } = process.env;

// With one byte of memory, every row that an operator has to keep goes to disk.
// Under a root, each case gets a folder of its own, which comes to exist only if the case spills.
export const connect = ({ tables, config }) =>
  coppice.connect({
    tables,
    threads: isScattered ? 2 : 1,
    memoryLimit: 1,
    config: { ...config, ...(isScattered && scattered), 'spark.local.dir': root ? join(root, randomUUID()) : tmpdir() },
  });
