import { lakeReport } from '../../packages/coppice/src/cli/inspect-command.ts';
import { openSession } from '../../packages/coppice/src/cli/open-session.ts';
import { connect } from '../../packages/coppice/src/index.ts';
import { splitScript } from '../../packages/sql/src/index.ts';

export const reportOn = async (path: string, flags = {}) =>
  lakeReport(path, await openSession(flags), { ...flags, queries: flags.queries && [flags.queries].flat() });
export const tableAt = async (path: string, flags = {}) => (await reportOn(path, flags)).tables[0];
export const codesOf = ({ findings }) => findings.map(({ code }) => code);

export async function write(sql: string, path: string, options = {}) {
  await using db = await connect({ threads: 1 });
  await db.write(sql, path, options);
  return path;
}

export async function runScript(script: string, options) {
  await using db = await connect({ threads: 1, ...options });
  for (const { start, end } of splitScript(script)) await db.query(script.slice(start, end));
}
