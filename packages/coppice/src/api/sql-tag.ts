import { atOnce, CoppiceError, forEachInSteps, type Span, type Steps } from '@coppice/core';
import { tokenSpansInSteps } from '@coppice/sql';
import type { QueryParameters } from '../session/parameters.ts';
import { invalidArgument } from './arguments.ts';

/** SQL as the program wrote it, a value, or a name. */
type Piece = string | { readonly value: unknown } | { readonly name: string };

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
    return { text, params: valuesOf(pieces), check: checkMarkers(text, pieces) };
  }

  /** Without recursion, as a loop that adds conditions nests as deep as it runs. */
  #flatten(): Piece[] {
    const pieces: Piece[] = [];
    const waiting: (Piece | Sql)[] = [this];
    for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
      if (next instanceof Sql) for (const piece of next.#pieces.toReversed()) waiting.push(piece);
      else pieces.push(next);
    }
    return pieces;
  }
}

function textOf(piece: Piece): string {
  if (typeof piece === 'string') return piece;
  return 'name' in piece ? `\`${piece.name.replaceAll('`', '``')}\`` : '?';
}

function valuesOf(pieces: readonly Piece[]): unknown[] {
  return pieces.filter((piece) => typeof piece !== 'string' && 'value' in piece).map(({ value }) => value);
}

/** Between quotes a `?` is no marker and backquotes do not hold a name in, so each must be a token of its own. */
function* checkMarkers(sql: string, pieces: readonly Piece[]): Steps<void> {
  const tokens = yield* tokenSpansInSteps(sql);
  let stray: Span | undefined;
  let [start, next] = [0, 0];
  yield* forEachInSteps(pieces, (piece) => {
    const end = start + textOf(piece).length;
    if (typeof piece === 'string') {
      for (; next < tokens.length && tokens[next].start < end; next++) {
        if (sql[tokens[next].start] === '?') stray ??= tokens[next];
      }
    } else {
      const token = tokens.at(next++);
      if (token?.start !== start || token.end !== end) throw buriedValue(sql, { start, end });
    }
    start = end;
  });
  if (stray) throw strayMarker(sql, stray);
}

function buriedValue(sql: string, span: Span): CoppiceError {
  const message = 'A value or a name in the sql template is inside quotes or a comment, or runs into its neighbour.';
  const hint = 'Leave out the quotes. Build a pattern in JavaScript, and pass it whole.';
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint, sql, span });
}

function strayMarker(sql: string, span: Span): CoppiceError {
  const message = 'An sql template cannot have a ? marker of its own.';
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Put the value in its place.', sql, span });
}

function pieceOf(value: unknown): Piece | Sql {
  // Undefined is far more often a slip than a NULL.
  if (value === undefined) throw invalidArgument('A value in an sql template', 'given, as null for NULL', value);
  return value instanceof Sql ? value : { value };
}

function separated(items: Iterable<unknown>, separator: Sql | string, owner: string): Sql {
  if (typeof items !== 'object' || typeof items?.[Symbol.iterator] !== 'function')
    throw invalidArgument(`The items of ${owner}`, 'an array or a Set', items);
  const pieces: (Piece | Sql)[] = [];
  for (const item of items) pieces.push(separator, pieceOf(item));
  return new Sql(pieces.slice(1));
}

/** Makes SQL in which every value is a parameter. */
export function sql(strings: TemplateStringsArray, ...values: readonly unknown[]): Sql {
  if (!Array.isArray(strings?.raw)) throw invalidArgument('The SQL', 'a template, as in sql`SELECT 1`', strings);
  const unreadable = strings.findIndex((text) => typeof text !== 'string');
  if (unreadable >= 0) throw invalidArgument('The SQL', 'written with each backslash doubled', strings.raw[unreadable]);
  return new Sql(strings.flatMap((text, i) => (i === 0 ? [text] : [pieceOf(values[i - 1]), text])));
}

/** The name of a column or a table, one argument for each part. Any text in it stays a name. */
sql.id = (...parts: readonly [string, ...string[]]): Sql => {
  if (parts.length === 0 || parts.some((part) => typeof part !== 'string'))
    throw invalidArgument('The name for sql.id', 'one or more strings', parts);
  return new Sql(parts.flatMap((name, i) => (i === 0 ? [{ name }] : ['.', { name }])));
};

/** What goes between the parentheses of IN. With no values it matches nothing. */
sql.list = (values: Iterable<unknown>): Sql => {
  const list = separated(values, ', ', 'sql.list');
  return list.text === '' ? new Sql(['SELECT NULL WHERE false']) : list;
};

/** Fragments or values, with commas or `separator` between them. */
sql.join = (items: Iterable<unknown>, separator?: Sql): Sql => {
  if (separator !== undefined && !(separator instanceof Sql))
    throw invalidArgument('The separator of sql.join', 'a fragment, such as sql` AND `', separator);
  return separated(items, separator ?? ', ', 'sql.join');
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
