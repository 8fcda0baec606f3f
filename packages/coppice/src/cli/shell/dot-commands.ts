import { CoppiceError, suggestName } from '@coppice/core';
import { quoteName } from '../../catalog/names.ts';
import { type Format, TEXT_FORMATS } from '../formats/index.ts';
import { type Completions, matching } from './completion.ts';

/** What the commands act on. */
export interface ShellControls {
  format: Format;
  timing: boolean;
  /** The most rows that a table shows. */
  maxRows: number;
  run(sql: string): Promise<void>;
  runFile(path: string): Promise<void>;
  quit(): void;
}

interface DotCommand {
  readonly names: readonly string[];
  /** What must follow the name: any text under this label, or one of these words. */
  readonly argument?: string | readonly string[];
  readonly summary: string;
  run(shell: ShellControls, argument: string): unknown;
}

const COMMANDS: readonly DotCommand[] = [
  { names: ['.tables'], summary: 'List the tables and views', run: (shell) => shell.run('SHOW TABLES') },
  {
    names: ['.schema'],
    argument: 'TABLE',
    summary: "Show a table's columns and partitions",
    run: (shell, table) =>
      shell.run(`DESCRIBE ${/`|^[a-z_]\w*(?:\.[a-z_]\w*)+$/i.test(table) ? table : quoteName(table)}`),
  },
  {
    names: ['.format'],
    argument: TEXT_FORMATS,
    summary: 'Choose how results are printed',
    run(shell, name) {
      shell.format = TEXT_FORMATS.find((format) => format === name) ?? shell.format;
    },
  },
  {
    names: ['.maxrows'],
    argument: 'COUNT',
    summary: 'Cut tables short at this many rows; 0 shows all',
    run(shell, count) {
      if (!/^\d+$/.test(count)) throw misuse(`"${count}" is not a number of rows.`, 'Write .maxrows 100.');
      shell.maxRows = Number(count) || Infinity;
    },
  },
  {
    names: ['.timing'],
    argument: ['on', 'off'],
    summary: "Show each statement's time, files and bytes",
    run(shell, state) {
      shell.timing = state === 'on';
    },
  },
  { names: ['.read'], argument: 'FILE', summary: 'Run a script', run: (shell, path) => shell.runFile(unquoted(path)) },
  { names: ['.help', 'help'], summary: 'Show this', run: () => process.stdout.write(help()) },
  { names: ['.quit', '.exit', 'quit', 'exit'], summary: 'Leave', run: (shell) => shell.quit() },
];

/** For a line that starts no statement yet. */
export function isDotCommand(line: string): boolean {
  const [name, argument] = partsOf(line);
  return name.startsWith('.') || (argument === '' && commandNamed(name) !== undefined);
}

export async function runDotCommand(line: string, shell: ShellControls): Promise<void> {
  const [name, text] = partsOf(line);
  const command = commandNamed(name);
  if (command === undefined)
    throw misuse(`There is no command ${name}.`, suggestName(name, dotNames(), 'The commands'));
  const { argument } = command;
  const given = typeof argument === 'object' ? text.toLowerCase() : text;
  const fits = typeof argument === 'object' ? argument.includes(given) : (given === '') === (argument === undefined);
  if (!fits) throw misuse(`${name} cannot take ${text === '' ? 'nothing' : `"${text}"`}.`, `Write ${usageOf(command)}`);
  await command.run(shell, given);
}

export function completeDotCommand(line: string): Completions {
  const [name, typed] = partsOf(line);
  if (!/\s/.test(line.trimStart())) return matching(name, dotNames());
  const argument = commandNamed(name)?.argument;
  return matching(typed, typeof argument === 'object' ? argument : []);
}

/** A `;` out of habit is forgiven. */
function partsOf(line: string): [name: string, argument: string] {
  const text = line.trim().replace(/;$/, '');
  const [name] = text.split(/\s/, 1);
  return [name.toLowerCase(), text.slice(name.length).trim()];
}

function unquoted(path: string): string {
  return path.replace(/^(['"`])(.+)\1$/, '$2');
}

function commandNamed(name: string): DotCommand | undefined {
  return COMMANDS.find(({ names }) => names.includes(name));
}

function dotNames(): string[] {
  return COMMANDS.map(({ names }) => names[0]);
}

function usageOf({ names, argument = '' }: DotCommand): string {
  return `${names[0]} ${typeof argument === 'string' ? argument : argument.join('|')}`.trim();
}

function help(): string {
  const width = Math.max(...COMMANDS.map((command) => usageOf(command).length));
  return [
    'A statement ends with ; and may take several lines.',
    'Put EXPLAIN or EXPLAIN ANALYZE before one to see what it skips.',
    'Tab completes, Up recalls, Ctrl-C cancels, and Ctrl-D leaves.',
    '',
    ...COMMANDS.map((command) => `${usageOf(command).padEnd(width)}  ${command.summary}`),
    '',
  ].join('\n');
}

function misuse(message: string, hint: string): CoppiceError {
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint });
}
