import { redactUrls } from '@coppice/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../../../package.json' with { type: 'json' };
import { TABLE_FORMATS, WRITE_MODES } from '../api/write-options.ts';
import { EXPLAIN_MODES } from '../session/explain.ts';
import { explainCommand, queryCommand } from './commands.ts';
import { FORMATS, TEXT_FORMATS } from './formats/index.ts';
import type { InspectFlags } from './inspect-command.ts';
import { printable } from './terminal.ts';
import { writeCommand } from './write-command.ts';

const QUERY_EXAMPLES = `
Examples:
  coppice query "SELECT sum(total) FROM orders WHERE year = 2024" --table orders=./lake/orders
  coppice query "SELECT * FROM orders WHERE country = :c" --lake ./lake --param c=IT --format csv
  coppice query 'SELECT count(*) FROM parquet.\`./lake/orders/year=2024/*/*.parquet\`'
  coppice query --lake ./lake --file report.sql
  cat report.sql | coppice query --lake ./lake --format jsonl`;

const EXPLAIN_EXAMPLES = `
Examples:
  coppice explain "SELECT sum(total) FROM orders WHERE year = 2024" --table orders=./lake/orders
  coppice explain "SELECT * FROM orders WHERE year(dt) = 2024" --lake ./lake --mode formatted
  coppice explain "SELECT count(*) FROM orders WHERE country = 'IT'" --lake ./lake --analyze
  coppice explain --file report.sql --lake ./lake --require-pruning orders`;

const WRITE_EXAMPLES = `
Examples:
  coppice write "SELECT * FROM orders" --lake ./lake --to ./out/orders --partition-by year,month
  coppice write --file march.sql --lake ./lake --to ./out/orders --mode overwrite --partition-overwrite-mode dynamic`;

const INSPECT_EXAMPLES = `
Examples:
  coppice inspect ./lake
  coppice inspect ./lake/orders --queries reports.sql --format json`;

export function createProgram(): Command {
  const program = new Command('coppice')
    .description('SQL over Hive-layout Parquet lakes. It reads as little as possible, and can say why.')
    .version(manifest.version)
    .configureOutput({ outputError: (text, write) => write(printable(redactUrls(text), '\n')) })
    .showHelpAfterError('Add --help for usage and examples.')
    .addHelpText('after', `${QUERY_EXAMPLES}${EXPLAIN_EXAMPLES.replace('\nExamples:', '')}`);

  withScriptOptions(program.command('query').description('run SQL and print the result'))
    .addOption(new Option('--format <format>', 'how to print the result').choices(FORMATS).default('table'))
    .option('--no-escape-formulas', "in CSV, put no ' before text that a spreadsheet would run")
    .addHelpText('after', QUERY_EXAMPLES)
    .action(queryCommand);

  withScriptOptions(
    program.command('explain').description('print the plan of a query, and why each filter acts where it does'),
  )
    .addOption(new Option('--mode <mode>', 'how much to show').choices(EXPLAIN_MODES).default('simple'))
    .option('--analyze', 'run the query, and show rows, times and what each scan skipped')
    .option('--require-pruning <table>', 'fail if a query would scan this table whole (repeatable)', addValue)
    .option('--html <file>', 'also write a page with the plan, and with --analyze a map of the partitions read')
    .addOption(
      new Option('--format <format>', 'json prints the plan as data; table prints it as text').choices(FORMATS),
    )
    .addHelpText('after', EXPLAIN_EXAMPLES)
    .action(explainCommand);

  withScriptOptions(program.command('write').description('write the rows of a query to a folder, as a table'))
    .requiredOption('-o, --to <dir>', 'the folder of the table')
    .addOption(new Option('--using <format>', 'the format of a new table').choices(TABLE_FORMATS))
    .option('--merge-schema', 'add the columns that a Delta Lake or Iceberg table lacks')
    .option('--overwrite-schema', 'let an overwrite change the columns of such a table')
    .option('--partition-by <columns>', 'partition columns, outermost first, separated by commas', addNames)
    .addOption(new Option('--mode <mode>', 'what to do if the table exists').choices(WRITE_MODES).default('error'))
    .option('--partition-overwrite-mode <mode>', 'static, or dynamic to replace only the partitions that get rows')
    .option('--compression <codec>', 'snappy (the default), zstd, gzip, lz4_raw, brotli or uncompressed')
    .option('--row-group-rows <count>', 'the most rows in a row group')
    .option('--target-file-size <size>', 'the size at which another file is started, such as 128MB')
    .option('--sort-by <columns>', 'the order of rows within each partition', addNames)
    .addOption(new Option('--format <format>', 'how to print what was written').choices(FORMATS).default('table'))
    .addHelpText('after', WRITE_EXAMPLES)
    .action(writeCommand);

  withSessionOptions(program.command('shell').description('type SQL at a prompt, with history and completion'))
    .addOption(new Option('--format <format>', 'how to print results').choices(TEXT_FORMATS).default('table'))
    .option('--no-escape-formulas', "in CSV, put no ' before text that a spreadsheet would run")
    .option('--history <file>', 'where to keep what was entered (default: ~/.coppice_history)')
    .option('--no-history', 'keep no history file')
    .addHelpText('after', '\nExample:\n  coppice shell --lake ./lake')
    .action(async (flags) => (await import('./shell/shell-command.ts')).shellCommand(flags));

  withNameOptions(program.command('inspect'))
    .description("report a lake's health, and advise how to improve it")
    .argument('<path>', 'a table, a file, a glob or a folder of tables')
    .option('-q, --queries <file>', 'recommend partition and sort columns for the SQL in a file (repeatable)', addValue)
    .option('--sample <files>', "how many footers of each table to read, or 'all' (default: 1000)")
    .option('--min-file-size <size>', 'the least that a file should hold (default: 100MB)')
    .option('--max-file-size <size>', 'the most that a file should hold (default: 1GB)')
    .addOption(new Option('--format <format>', 'how to print the report').choices(['text', 'json']).default('text'))
    .addHelpText('after', INSPECT_EXAMPLES)
    .action(async (path: string, flags: InspectFlags) =>
      (await import('./inspect-command.ts')).inspectCommand(path, flags),
    );

  for (const command of program.commands) refuseRepeats(command);
  return program;
}

/** Left to itself, commander keeps the last value of an option that does not gather them. */
function refuseRepeats(command: Command): void {
  const gatherers: unknown[] = [addValue, addNames, addPair];
  for (const option of command.options.filter(({ required, parseArg }) => required && !gatherers.includes(parseArg))) {
    let count = 0;
    command.on(`option:${option.name()}`, () => {
      if (++count > 1) command.error(`error: option '${option.flags}' can be given only once`);
    });
  }
}

function withScriptOptions(command: Command): Command {
  return withSessionOptions(command)
    .argument('[sql]', 'statements separated by semicolons; without it, --file or standard input')
    .option('-f, --file <path>', 'read the SQL from a file (repeatable)', addValue);
}

/** What the names in a query mean. */
function withNameOptions(command: Command): Command {
  return command
    .option('-t, --table <name=path>', 'register a folder, file, glob or URL as a table (repeatable)', addPair)
    .option('-w, --warehouse <dir>', 'the folder of the catalog and its tables (default: ./spark-warehouse)')
    .option('-p, --param <name=value>', 'give text to the parameter :name (repeatable)', addPair)
    .option('-s, --set <key=value>', 'change a setting (repeatable)', addPair);
}

function withSessionOptions(command: Command): Command {
  return withNameOptions(command)
    .option('-l, --lake <dir>', 'register each folder and Parquet file in a directory (repeatable)', addValue)
    .option('--remote <url>', 'run on a Spark cluster through Spark Connect, such as sc://host:15002')
    .option('--offload-above <size>', 'use the cluster only for a query with more than this to read, such as 50GB')
    .option('--s3-endpoint <url>', 'a server compatible with S3 (default: AWS_ENDPOINT_URL, or else AWS)')
    .option('--s3-region <name>', "the region of the buckets (default: AWS_REGION, or else each bucket's own)")
    .option('--s3-anonymous', 'read public buckets without credentials')
    .option('--threads <count>', 'the most threads to use (default: one per core, at least 2)')
    .option('--memory-limit <size>', 'what a query may hold before it spills to disk, such as 512MB');
}

function addValue(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function addNames(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

function addPair(text: string, earlier: readonly [string, string][] = []): [string, string][] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('It needs a name, then =, then a value.');
  const name = text.slice(0, equals);
  if (earlier.some(([other]) => other === name)) throw new InvalidArgumentError(`${name} already has a value.`);
  return [...earlier, [name, text.slice(equals + 1)]];
}
