import { redactUrls } from './redact.ts';

/** A stretch of SQL text, as UTF-16 offsets with an exclusive end. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** For a tree that was not parsed from one text: the text of this part, if it has any. */
  readonly source?: { readonly sql?: string };
}

/** A place in SQL text. Lines and columns count from 1. */
export interface SourcePosition {
  readonly line: number;
  readonly column: number;
}

/** An error as plain data, which can cross threads. */
export interface ErrorDetails {
  /** Stable, and Spark's condition name where it has one. Match on this, never on the wording. */
  readonly code: string;
  readonly message: string;
  /** What to do next. */
  readonly hint?: string;
  /** The file or directory at fault. */
  readonly path?: string;
  readonly span?: Span;
  /** The text that `span` points into. */
  readonly sql?: string;
}

/** Every error that coppice throws. */
export class CoppiceError extends Error {
  override readonly name = 'CoppiceError';
  readonly code: string;
  readonly hint: string | undefined;
  readonly path: string | undefined;
  readonly position: SourcePosition | undefined;
  readonly #details: ErrorDetails;

  constructor(details: ErrorDetails, options?: ErrorOptions) {
    const { sql } = details.span?.source ?? details;
    const excerpt = sql !== undefined && details.span ? excerptOf(redactUrls(sql), details.span) : undefined;
    const place = excerpt ? ` at ${excerpt.position.line}:${excerpt.position.column}` : '';
    const notes = [...(excerpt?.lines ?? []), ...(details.hint ? [details.hint] : [])];
    super(redactUrls([`${details.code}${place}: ${details.message}`, ...notes].join('\n  ')), options);
    this.code = details.code;
    this.hint = details.hint && redactUrls(details.hint);
    this.path = details.path && redactUrls(details.path);
    this.position = excerpt?.position;
    this.#details = { ...details, message: redactUrls(details.message) };
  }

  get details(): ErrorDetails {
    return this.#details;
  }

  /** Fills in what the thrower could not know. What it did know is more precise, and stays. */
  withContext(context: Pick<ErrorDetails, 'hint' | 'path' | 'span' | 'sql'>): CoppiceError {
    const { hint = context.hint, path = context.path, span = context.span, sql = context.sql } = this.#details;
    const options = this.cause === undefined ? undefined : { cause: this.cause };
    return new CoppiceError({ ...this.#details, hint, path, span, sql }, options);
  }
}

const EXCERPT_MARGIN = 60;

/** The offending line, cut to a window around the span, and carets under it. */
function excerptOf(sql: string, span: Span): { position: SourcePosition; lines: string[] } {
  const linesBefore = sql.slice(0, span.start).split(/\r\n?|\n/);
  const before = [...linesBefore[linesBefore.length - 1]];
  const after = [...sql.slice(span.start, span.start + 4 * EXCERPT_MARGIN).split(/[\r\n]/)[0]];
  const lead = (before.length > EXCERPT_MARGIN ? '...' : '') + before.slice(-EXCERPT_MARGIN).join('');
  const tail = after.slice(0, EXCERPT_MARGIN).join('') + (after.length > EXCERPT_MARGIN ? '...' : '');
  const width = Math.max(1, Math.min([...sql.slice(span.start, span.end)].length, after.length, EXCERPT_MARGIN));
  return {
    position: { line: linesBefore.length, column: before.length + 1 },
    lines: [lead + tail, lead.replace(/[^\t]/gu, ' ') + '^'.repeat(width)],
  };
}
