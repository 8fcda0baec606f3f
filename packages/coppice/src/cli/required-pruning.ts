import { CoppiceError } from '@coppice/core';
import { storageFor } from '@coppice/storage';
import { quoteName } from '../catalog/names.ts';
import { nameParts } from '../dataframe/plans/syntax.ts';
import type { Outcome } from '../session/outcome.ts';
import type { Session } from '../session/session.ts';
import { describeScan, scanName } from '../testing/describe-scan.ts';
import { type JudgedScan, judge, prunedBy, tableKey } from '../testing/scans.ts';
import { shareSelected } from './selected-share.ts';
import { printable } from './terminal.ts';

const EXCERPT_LENGTH = 100;

interface Explained {
  readonly sql: string;
  readonly outcome: Outcome;
}

/** `--require-pruning`. It judges once the script has ended, so that one run reports every query at fault. */
export class RequiredPruning {
  readonly #tables: readonly string[];
  readonly #queries: Explained[] = [];

  constructor(tables: readonly string[]) {
    this.#tables = tables;
    // A reader that closes the pipe ends the command early, which must not count as a pass.
    process.exitCode = 1;
  }

  add(sql: string, outcome: Outcome): void {
    this.#queries.push({ sql, outcome });
  }

  async check(session: Session): Promise<void> {
    const scans = this.#queries.flatMap(({ sql, outcome }, i) => {
      const query = `query ${i + 1}: ${sql.replace(/\s+/g, ' ').slice(0, EXCERPT_LENGTH)}`;
      const byTable = new Map<string, JudgedScan[]>();
      return outcome.scans().map((report) => {
        const alike = byTable.get(tableKey(report.table)) ?? [];
        const scan = { ...judge(report), query, alike };
        if (alike.push(scan) === 1) byTable.set(tableKey(report.table), alike);
        return scan;
      });
    });
    const required = new Set<JudgedScan>();
    for (const table of this.#tables) {
      const own = await scansOf(table, scans, session);
      if (own.size === 0) process.stderr.write(`Warning: No query scans ${printable(table)}.\n`);
      for (const [scan, share] of own) if (share === 'all') required.add(scan);
    }
    const whole = scans.filter((scan) => required.has(scan) && prunedBy(scan).length === 0);
    if (whole.length > 0) throw wholeScans(whole);
    process.exitCode = 0;
  }
}

interface ScanInQuery extends JudgedScan {
  readonly query: string;
  /** All of that query's scans of its table. */
  readonly alike: readonly JudgedScan[];
}

function wholeScans(whole: readonly ScanInQuery[]): CoppiceError {
  const count = whole.length === 1 ? 'A scan would read its table' : `${whole.length} scans would read their table`;
  const details = whole.map((scan) => describeScan(scan, `${scanName(scan, scan.alike)} in ${scan.query}`, true));
  return new CoppiceError({ code: 'PRUNING_REQUIRED', message: [`${count} whole.`, ...details].join('\n\n') });
}

/**
 * Those under its name, and those that reach its folder by another name, a path or a pattern, each with how much of
 * the folder it starts from. A misspelt name is an error.
 */
async function scansOf(
  table: string,
  scans: readonly JudgedScan[],
  session: Session,
): Promise<Map<JudgedScan, 'some' | 'all'>> {
  const isNamed = ({ report }: JudgedScan): boolean => tableKey(report.table) === tableKey(table);
  const named = scans.filter(isNamed);
  // The script may have used a path, or a name that it went on to hide or to give another meaning.
  const locations = new Set(named.map(({ location }) => location));
  try {
    locations.add(await locationOf(table, session));
  } catch (error) {
    if (named.length === 0) throw error;
  }
  const own = new Map<JudgedScan, 'some' | 'all'>(named.map((scan) => [scan, 'all']));
  for (const location of locations) {
    for (const scan of scans.filter((each) => own.get(each) !== 'all')) {
      const share = await session.within({}, ({ settings, signal }) =>
        shareSelected(scan.location, location, () => storageFor(location, settings.access, { signal })),
      );
      if (share !== 'none') own.set(scan, share);
    }
  }
  return own;
}

async function locationOf(table: string, session: Session): Promise<string> {
  const parts = nameParts(table).map(({ text }) => text);
  const sql = `SELECT * FROM ${parts.map((part) => quoteName(part)).join('.')}`;
  const { scans } = await session.explain(sql, 'simple', false, {}).catch((error: CoppiceError) => {
    const { message } = error.details;
    throw new CoppiceError({ ...error.details, message: `--require-pruning: ${message}`, span: undefined });
  });
  const reports = scans();
  // A report may add the database to a name, and has only the path of parquet.`path`.
  const isOwn = (name: string): boolean =>
    `.${tableKey(name)}`.endsWith(`.${tableKey(table)}`) || name === parts.at(-1);
  const own = reports.find((report) => isOwn(report.table));
  if (own) return judge(own).location;
  const read = [...new Set(reports.map((report) => report.table))];
  throw new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `--require-pruning takes a table, and "${table}" is a view.`,
    hint: read.length > 0 ? `Name the tables that it reads: ${read.join(', ')}.` : 'It reads no files.',
  });
}
