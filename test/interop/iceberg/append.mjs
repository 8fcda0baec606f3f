// Appends rows one commit at a time: node append.mjs TABLE WRITER COMMITS
import { connect } from '../../../dist/index.js';

const [table, writer, commits] = process.argv.slice(2);
const db = await connect({ threads: 1 });
for (let n = 0; n < Number(commits); n++)
  await db.write([{ writer, n }], table, { format: 'iceberg', mode: 'append', partitionBy: ['writer'] });
await db.close();
