import * as coppice from '../../../dist/index.js';

// Every query runs on the Spark Connect server that COPPICE_REMOTE names.
export const connect = (options) => coppice.connect({ ...options, remote: process.env.COPPICE_REMOTE });
