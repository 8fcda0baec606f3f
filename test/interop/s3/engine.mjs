// Gives the conformance runner the copies of its lakes that are in a bucket.
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as coppice from '../../../dist/index.js';

const LAKES = fileURLToPath(new URL('../../conformance/lakes', import.meta.url));
const { url, options } = JSON.parse(process.env.COPPICE_TEST_LAKES);

export function connect({ tables, config }) {
  const copies = Object.entries(tables).map(([name, path]) => [name, `${url}/${relative(LAKES, path)}`]);
  return coppice.connect({ ...options, tables: Object.fromEntries(copies), config: { ...config, ...options.config } });
}
