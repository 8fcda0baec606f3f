import { sqlTypeName, typeMismatch } from '../../coercion/mismatch.ts';
import type { EvalContext, Expr } from '../../expressions/expr.ts';
import { trimAscii } from '../../time/index.ts';
import { type DataType, isIntegral, isNested, STRING, type StructType } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { ANY } from '../signature.ts';
import { fieldReader, fieldWriter, malformedRecord } from './fields.ts';
import { declaredType, type FormatOptions, formatOptions, OPTIONS } from './options.ts';

interface Dialect extends FormatOptions {
  readonly separator: string;
  readonly quote: string;
  /** What stands before a quote inside quotes. */
  readonly escaper: string;
  readonly nullText: string;
}

function dialectOf(arg: Expr | undefined, name: string, context: EvalContext): Dialect {
  const options = formatOptions(arg, name, context, ['sep', 'delimiter', 'quote', 'escape', 'nullValue']);
  const { given } = options;
  const separator = (given.get('sep') ?? given.get('delimiter') ?? ',').replaceAll('\\t', '\t');
  if (separator === '') fail('INVALID_DELIMITER_VALUE.EMPTY_STRING', 'The separator is empty.', 'Give a character.');
  const [quote, escaper] = [given.get('quote') ?? '"', given.get('escape') ?? '\\'];
  return { ...options, separator, quote, escaper, nullText: given.get('nullValue') ?? '' };
}

function recordType(type: DataType, name: string): StructType {
  if (type.kind === 'struct' && !type.fields.some((field) => isNested(field.type))) return type;
  const message = `${name} works on a struct of single values, and not on ${sqlTypeName(type)}.`;
  throw typeMismatch('UNSUPPORTED_INPUT_TYPE', message, 'Use JSON for nested values.');
}

/** To CSV, white space is the space and every character below it. */
function trimmed(text: string): string {
  return trimAscii(text, (code) => code <= 0x20);
}

/** A field that goes on after its closing quote, with more than white space, is taken as it is written. */
function splitRecord(line: string, { separator, quote, escaper }: Dialect): string[] {
  const fields: string[] = [];
  for (let start = 0; start <= line.length; ) {
    let [at, unquoted] = [start, ''];
    const isQuoted = line[at] === quote;
    for (; isQuoted && ++at < line.length; unquoted += line[at]) {
      if (line[at] === escaper && (line[at + 1] === quote || line[at + 1] === escaper)) at++;
      else if (line[at] === quote) break;
    }
    const next = line.indexOf(separator, at);
    const end = next < 0 ? line.length : next;
    fields.push(isQuoted && trimmed(line.slice(at + 1, end)) === '' ? unquoted : line.slice(start, end));
    start = end + separator.length;
  }
  return fields;
}

/** Stricter than a cast about integers and booleans. */
function cellReader(type: DataType, dialect: Dialect): (text: string) => Value | undefined {
  if (type.kind === 'string') return (text) => text;
  const read = fieldReader(type, dialect);
  const form = isIntegral(type) ? /^[+-]?\d+$/ : type.kind === 'boolean' ? /^(true|false)$/i : /./;
  return (text) => (form.test(text) ? read(text) : undefined);
}

function recordReader(type: StructType, dialect: Dialect): (line: string) => Value {
  const readers = type.fields.map((field) => cellReader(field.type, dialect));
  return (line) => {
    const cells = splitRecord(line, dialect);
    const values = readers.map((read, i) => (cells[i] && cells[i] !== dialect.nullText ? read(cells[i]) : null));
    const isMalformed = cells.length !== readers.length || values.includes(undefined);
    return isMalformed && dialect.failFast ? malformedRecord(line, 'CSV', type) : values.map((value) => value ?? null);
  };
}

function recordWriter(type: StructType, dialect: Dialect): (values: readonly Value[]) => string {
  const { separator, quote, escaper, nullText } = dialect;
  const writers = type.fields.map((field) => fieldWriter(field.type, dialect));
  const cell = (written: string): string => {
    const text = trimmed(written);
    // White space at the end is dropped only after it has had its say about quotes.
    const withEnd = written.slice(written.indexOf(text));
    if (text !== '' && ![separator, quote, '\n', '\r'].some((special) => withEnd.includes(special))) return text;
    return (
      quote + Array.from(text, (each) => (each === quote || each === escaper ? escaper + each : each)).join('') + quote
    );
  };
  return (values) => values.map((value, i) => (value === null ? nullText : cell(writers[i](value)))).join(separator);
}

export const CSV_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'from_csv',
    summary: "Reads a line of CSV as fields such as 'a INT, b STRING'. What does not fit is NULL.",
    params: { line: STRING, schema: STRING, options: OPTIONS },
    constants: (position) => position > 0,
    returns: ([, schema], context) => recordType(declaredType(schema, 'from_csv', context), 'from_csv'),
    columnName: ([line]) => `from_csv(${line})`,
    prepare: ({ type, args }, context) => ({
      row: recordReader(recordType(type, 'from_csv'), dialectOf(args[2], 'from_csv', context)),
    }),
  }),
  scalar({
    name: 'to_csv',
    summary: 'The fields of a struct as a line of CSV.',
    params: { struct: ANY, options: OPTIONS },
    constants: (position) => position > 0,
    returns([{ type }]) {
      recordType(type, 'to_csv');
      return STRING;
    },
    columnName: ([value]) => `to_csv(${value})`,
    prepare: ({ args: [value, options] }, context) => ({
      row: recordWriter(recordType(value.type, 'to_csv'), dialectOf(options, 'to_csv', context)),
    }),
  }),
];
