import { atOnce, CoppiceError, forEachInSteps, type Span, type Steps } from '@coppice/core';
import { tokenSpans, tokenSpansInSteps } from '@coppice/sql';
import type { QueryParameters } from '../session/parameters.ts';
import { invalidArgument } from './arguments.ts';

/** SQL as the program wrote it, one value or several with commas between, a name, or the place where a fragment begins or ends. */
type Piece = string | { readonly values: readonly unknown[] } | { readonly name: string } | typeof SEAM;

const SEAM = { seam: true } as const;

/** SQL with its values kept apart. The `sql` tag makes one, and it can stand inside another. */
export class Sql {
  readonly #pieces: readonly (Piece | Sql)[];

  /** @internal */
  constructor(pieces: readonly (Piece | Sql)[]) {
    this.#pieces = pieces;
  }

  /** The SQL, with a `?` for each value. */
  get text(): string {
    return this.#flatten().map(textOf).join('');
  }

  get params(): unknown[] {
    return valuesOf(this.#flatten());
  }

  get [Symbol.toStringTag](): string {
    return 'Sql';
  }

  /** @internal */
  unpack(): UncheckedSql {
    const pieces = this.#flatten();
    const text = pieces.map(textOf).join('');
    return { text, params: valuesOf(pieces), check: checkPieces(text, pieces) };
  }

  /** Without recursion, as a loop that adds conditions nests as deep as it runs. */
  #flatten(): Piece[] {
    const pieces: Piece[] = [];
    const waiting = this.#pieces.toReversed();
    for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
      if (next instanceof Sql) {
        waiting.push(SEAM);
        if (mayEndInComment(next.#pieces.at(-1))) waiting.push('\n');
        for (const piece of next.#pieces.toReversed()) waiting.push(piece);
        pieces.push(SEAM);
      } else pieces.push(next);
    }
    return pieces;
  }
}

/** Dashes inside a string count too, and cost only a line break after it. */
function mayEndInComment(last: Piece | Sql | undefined): boolean {
  return typeof last === 'string' && last.includes('--', last.lastIndexOf('\n') + 1);
}

function textOf(piece: Piece): string {
  if (typeof piece === 'string') return piece;
  if ('seam' in piece) return '';
  return 'name' in piece ? `\`${piece.name.replaceAll('`', '``')}\`` : `?${', ?'.repeat(piece.values.length - 1)}`;
}

function valuesOf(pieces: readonly Piece[]): unknown[] {
  const values: unknown[] = [];
  for (const piece of pieces) {
    if (typeof piece !== 'string' && 'values' in piece) for (const value of piece.values) values.push(value);
  }
  return values;
}

/**
 * Between quotes a `?` is no marker and backquotes do not hold a name in, so each must be a token of its own.
 * Nor may a token or a comment cross a seam: `1 -` before the fragment `-1` would hide the rest of its line.
 */
function* checkPieces(sql: string, pieces: readonly Piece[]): Steps<void> {
  const tokens = yield* tokenSpansInSteps(sql);
  let stray: Span | undefined;
  let [start, next, lastSeam] = [0, 0, 0];
  yield* forEachInSteps(pieces, (piece) => {
    const end = start + textOf(piece).length;
    if (typeof piece === 'string') {
      for (; next < tokens.length && tokens[next].start < end; next++) {
        if (sql[tokens[next].start] === '?') stray ??= tokens[next];
      }
    } else if ('seam' in piece) {
      const gapStart = Math.max(lastSeam, tokens[next - 1]?.end ?? 0);
      if (gapStart > start || !isClosed(sql.slice(gapStart, start))) throw buriedPiece(sql, { start, end: start + 1 });
      lastSeam = start;
    } else {
      const first = tokens.at(next);
      next += 'values' in piece ? 2 * piece.values.length - 1 : 1;
      if (first?.start !== start || tokens.at(next - 1)?.end !== end) throw buriedPiece(sql, { start, end });
    }
    start = end;
  });
  if (stray) throw strayMarker(sql, stray);
}

/** Whether a token could follow these blanks and comments. */
function isClosed(gap: string): boolean {
  return gap.trim() === '' || tokenSpans(`${gap}?`).at(0)?.start === gap.length;
}

function buriedPiece(sql: string, span: Span): CoppiceError {
  const message =
    'A value, a name or a fragment in the sql template is inside quotes or a comment, or runs into its neighbour.';
  const hint = 'Leave out the quotes, or put a space beside it. Build a pattern in JavaScript, and pass it whole.';
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint, sql, span });
}

function strayMarker(sql: string, span: Span): CoppiceError {
  const message = 'An sql template cannot have a ? marker of its own.';
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Put the value in its place.', sql, span });
}

function pieceOf(value: unknown): Piece | Sql {
  // Undefined is far more often a slip than a NULL.
  if (value === undefined) throw invalidArgument('A value in an sql template', 'given, as null for NULL', value);
  return value instanceof Sql ? value : { values: [value] };
}

function separated(items: Iterable<unknown>, separator: Sql | undefined, owner: string): Sql {
  if (typeof items !== 'object' || typeof items?.[Symbol.iterator] !== 'function')
    throw invalidArgument(`The items of ${owner}`, 'an array or a Set', items);
  const all = [...items];
  // As one piece, a long list is unpacked without holding the event loop.
  const isPlain = all.length > 0 && all.every((item) => item !== undefined && !(item instanceof Sql));
  if (isPlain && separator === undefined) return new Sql([{ values: all }]);
  return new Sql(all.flatMap((item) => [separator ?? ', ', pieceOf(item)]).slice(1));
}

const ESCAPE = /\\(?:[\\`]|\$\{|(?<shared>[nrt]|u(?!00[0-7])[\da-fA-F]{4}))?/g;
const STRING = /(?<isRaw>\br)?(['"]).*?\2/gis;

/**
 * JavaScript reads `\d` as `d` and `\b` as a backspace. Let through are the escapes that a template needs, and those that
 * SQL reads the same way, which it does not in `r'C:\temp'`.
 */
function checkEscapes(raw: string): void {
  const firstRaw = [...raw.matchAll(STRING)].find(({ groups }) => groups?.isRaw)?.index ?? raw.length;
  for (const { 0: found, index: start, groups } of raw.matchAll(ESCAPE)) {
    if (groups?.shared ? start < firstRaw : found !== '\\') continue;
    const message = 'An sql template must be written with each backslash doubled, as JavaScript reads a single one.';
    const [hint, span] = ['Double it, or pass the text as a value.', { start, end: start + 1 }];
    throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint, sql: raw, span });
  }
}

/** Makes SQL in which every value is a parameter. */
export function sql(strings: TemplateStringsArray, ...values: readonly unknown[]): Sql {
  if (!Array.isArray(strings?.raw)) throw invalidArgument('The SQL', 'a template, as in sql`SELECT 1`', strings);
  for (const [i, raw] of strings.raw.entries()) if (raw !== strings[i]) checkEscapes(raw);
  return new Sql(strings.flatMap((text, i) => (i === 0 ? [text] : [pieceOf(values[i - 1]), text])));
}

/** The name of a column or a table, one argument for each part. Any text in it stays a name. */
sql.id = (...parts: readonly [string, ...string[]]): Sql => {
  if (parts.length === 0 || parts.some((part) => typeof part !== 'string'))
    throw invalidArgument('The name for sql.id', 'one or more strings', parts);
  return new Sql(parts.flatMap((name, i) => (i === 0 ? [{ name }] : ['.', { name }])));
};

/** What goes between the parentheses of IN. With no values it matches nothing. */
sql.list = (values: Iterable<unknown>): Sql => separated(values, undefined, 'sql.list');

/** Fragments or values, with commas or `separator` between them. */
sql.join = (items: Iterable<unknown>, separator?: Sql): Sql => {
  if (separator !== undefined && !(separator instanceof Sql))
    throw invalidArgument('The separator of sql.join', 'a fragment, such as sql` AND `', separator);
  return separated(items, separator, 'sql.join');
};

interface UnpackedSql {
  readonly text: string;
  readonly params?: QueryParameters;
}

interface UncheckedSql extends UnpackedSql {
  /** That of a template, which must pass before its text is used. */
  readonly check?: Steps<void>;
}

/** SQL text and its parameters, in whichever way they were given. */
export function unpackSql(subject: string, source: string | Sql, given?: QueryParameters): UnpackedSql {
  const { text, params, check } = unpackUnchecked(subject, source, given);
  if (check) atOnce(check);
  return { text, params };
}

/** The same, for a caller that can pause in the check. */
export function unpackUnchecked(subject: string, source: string | Sql, params?: QueryParameters): UncheckedSql {
  if (typeof source === 'string') return { text: source, params };
  if (!(source instanceof Sql)) throw invalidArgument(subject, 'a string or an sql template', source);
  if (params !== undefined) throw invalidArgument('params', 'left out, as an sql template has its own values', params);
  return source.unpack();
}
