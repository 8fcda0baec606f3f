import { CoppiceError, internalError, type Span, type Steps } from '@coppice/core';
import {
  EmbeddedActionsParser,
  EOF,
  type IOrAlt,
  type IToken,
  type ParserMethod,
  type TokenType,
  tokenMatcher,
} from 'chevrotain';
import { unquoteName, unquoteText } from '../lexer/quoting.ts';
import { matchParentheses, spanOf } from '../lexer/tokenize.ts';
import { Name, Numeral, type Spelling, spelledTokens, Text, vocabulary } from '../lexer/tokens.ts';
import type { Expression, Identifier, NameSyntax } from '../syntax/expression.ts';
import type { Query } from '../syntax/query.ts';
import { EXPECTATIONS, type Stop, syntaxError } from '../syntax-error.ts';
import { Bookmarks, LEAST_BOOKMARKED_TOKENS, type Series } from './bookmarks.ts';
import { NextTokenLookahead } from './lookahead.ts';
import { Mentions } from './mentions.ts';

export type Rule<T> = ParserMethod<[], T>;
type Terminal = Spelling | TokenType;

/** How deeply expressions, queries and types may nest. Each level costs the parser dozens of stack frames. */
export const MAX_NESTING = 128;

/** The helpers below number their productions from here, clear of chevrotain's `OPTION1` to `OPTION9`. */
const [ACCEPT, LIST, LIST_REST, CHOICE] = [20, 40, 60, 80];

/** Thrown through the rules, to leave them for a pause. */
const PAUSE = new Error('The parse is paused.');

const QUERY_STARTS: readonly Spelling[] = ['SELECT', 'WITH', 'VALUES', 'FROM', 'TABLE'];
const QUERY_CONTINUATIONS: readonly Spelling[] = ['UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'ORDER', 'LIMIT', '|>'];

/**
 * What all areas of the grammar share. Each area is a subclass of the one before it.
 *
 * The grammar looks one token ahead, and never backtracks. As any keyword can also be a name,
 * gates look further where it matters. Chevrotain runs each rule once on dummy values to record it,
 * so code that inspects a result sits in `ACTION`. The `slot` of a helper tells apart its uses within a rule.
 */
export abstract class BaseGrammar extends EmbeddedActionsParser {
  protected abstract readonly expression: Rule<Expression>;
  protected abstract readonly query: Rule<Query>;

  // Chevrotain has these for its own backtracking, and leaves them out of its types. The state is a token's index.
  declare private exportLexerState: () => number;
  declare private importLexerState: (position: number) => void;

  protected source = '';
  protected mentions: Mentions = Mentions.NONE;
  #closers = new Map<IToken, number>();
  #bookmarks = new Bookmarks();
  #nesting = 0;

  constructor(validate: boolean) {
    super(vocabulary(), {
      skipValidations: !validate,
      maxLookahead: 1,
      lookaheadStrategy: new NextTokenLookahead(),
      errorMessageProvider: EXPECTATIONS,
    });
  }

  /** Applies a rule to all of the tokens. */
  *parse<T>(source: string, tokens: IToken[], rule: Rule<T>): Steps<T> {
    const { result, stop } = yield* this.#attempt(source, tokens, rule);
    if (!stop) return result;
    throw yield* syntaxError(tokens, stop, (others) => this.#attempt(source, others, rule));
  }

  /** Each step sets the whole state, so other parses may come between. */
  *#attempt<T>(source: string, tokens: IToken[], rule: Rule<T>): Steps<{ result: T; stop?: Stop }> {
    const closers = yield* matchParentheses(tokens);
    for (const bookmarks = new Bookmarks(); ; yield) {
      this.source = source;
      this.mentions = Mentions.NONE;
      this.#closers = closers;
      this.#bookmarks = bookmarks;
      this.#nesting = 0;
      this.input = tokens;
      try {
        const result = rule.call(this);
        const [error] = this.errors;
        if (!error) return { result };
        const index = error.token.tokenType === EOF ? tokens.length : tokens.indexOf(error.token);
        return { result, stop: { index, expected: error.message } };
      } catch (error) {
        if (error !== PAUSE) throw error;
      } finally {
        this.#bookmarks = new Bookmarks();
      }
    }
  }

  /** `RULE`, typed so that the declared result checks the body. */
  protected rule<T>(name: string, body: () => T): Rule<T> {
    return this.RULE(name, body);
  }

  protected take(terminal: Terminal, slot = 0): IToken {
    return this.consume(slot, tokenType(terminal));
  }

  /** Consumes the terminals if all of them come next. */
  protected accept(slot: number, ...terminals: Terminal[]): boolean {
    return this.acceptIf(slot, () => this.ahead(...terminals), ...terminals);
  }

  protected acceptIf(slot: number, GATE: () => boolean, ...terminals: Terminal[]): boolean {
    const DEF = (): IToken[] => terminals.map((terminal) => this.take(terminal, ACCEPT + slot));
    return this.option(ACCEPT + slot, { GATE, DEF }) !== undefined;
  }

  /** A part that is there if the terminals that introduce it are. */
  protected after<T>(slot: number, terminals: readonly Terminal[], part: () => T): T | undefined {
    return this.option(ACCEPT + slot, {
      GATE: () => this.ahead(...terminals),
      DEF: () => {
        for (const terminal of terminals) this.take(terminal, ACCEPT + slot);
        return part();
      },
    });
  }

  /** A part after the terminals that must introduce it. */
  protected introduced<T>(terminals: readonly Terminal[], part: () => T): T {
    for (const terminal of terminals) this.take(terminal);
    return part();
  }

  /** The first alternative that fits. `expected` describes them all, for the error when none does. */
  protected choose<T>(slot: number, expected: string, alternatives: IOrAlt<T>[]): T {
    return this.or(CHOICE + slot, { DEF: alternatives, ERR_MSG: expected, IGNORE_AMBIGUITIES: true });
  }

  protected oneOf<S extends Spelling>(slot: number, ...spellings: S[]): S {
    const alternatives = spellings.map((spelling) => ({
      ALT: (): S => {
        this.take(spelling, CHOICE + slot);
        return spelling;
      },
    }));
    return this.choose(slot, spellings.join(' or '), alternatives);
  }

  /**
   * One or more items, with a separator between. This is where a parse pauses, and it may later be given the same series
   * again, so neither part may leave anything behind but its result and `mentions`, and the caller must not change it.
   */
  protected series<T, S>(slot: number, rule: Rule<T>, separator: () => S, GATE?: () => boolean): Series<T, S> {
    const start = this.exportLexerState();
    const bookmark = this.#bookmarks.jump(rule, start);
    if (bookmark) {
      this.importLexerState(bookmark.position);
      this.mentions = bookmark.mentions;
    }
    // The bookmark was placed by this very call, in an earlier step.
    const series = (bookmark?.series ?? { items: [this.subrule(LIST + slot, rule)], separators: [] }) as Series<T, S>;
    const DEF = (): void => {
      const before = separator();
      series.items.push(this.subrule(LIST_REST + slot, rule));
      series.separators.push(before);
      this.#afterItem(rule, start, series);
    };
    this.#afterItem(rule, start, series);
    this.many(LIST + slot, { GATE, DEF });
    return series;
  }

  #afterItem(rule: object, start: number, series: Series<unknown, unknown>): void {
    const position = this.exportLexerState();
    if (position - start < LEAST_BOOKMARKED_TOKENS) return;
    this.#bookmarks.place(rule, start, { series, position, mentions: this.mentions });
    if (this.#bookmarks.pausesAt(position)) throw PAUSE;
  }

  /** One or more, with commas between. */
  protected list<T>(slot: number, rule: Rule<T>): readonly T[] {
    return this.series(slot, rule, () => void this.take(',', LIST + slot)).items;
  }

  protected parenthesizedList<T>(slot: number, rule: Rule<T>): readonly T[] {
    this.take('(', LIST + slot);
    const items = this.list(slot, rule);
    this.take(')', LIST + slot);
    return items;
  }

  /** Whether the token at this distance is one of the terminals. The next token is at 1. */
  protected at(distance: number, ...terminals: Terminal[]): boolean {
    const token = this.LA(distance);
    for (const terminal of terminals) {
      if (typeof terminal === 'string' ? token.tokenType.name === terminal : tokenMatcher(token, terminal)) return true;
    }
    return false;
  }

  protected ahead(...terminals: Terminal[]): boolean {
    return terminals.every((terminal, i) => this.at(i + 1, terminal));
  }

  protected operandAt(distance: number): boolean {
    return (
      this.at(distance, Name, Numeral, Text, '(', '-', '+', '~', '!', ':', '?') && !this.at(distance, 'FROM', 'AS')
    );
  }

  /** Whether the token there ends an item of a list. */
  protected itemEndsAt(distance: number): boolean {
    return this.at(distance, ',', ')', ';', '|>', EOF);
  }

  /** The distance of the token after the `)` that closes the `(` at this distance. */
  protected pastParentheses(distance: number): number {
    return distance + (this.#closers.get(this.LA(distance)) ?? this.input.length) + 1;
  }

  /** Tells `(SELECT 1) UNION ...`, a query, from `(SELECT 1) + 2` and `(SELECT 1) t JOIN ...`, which are not. */
  protected queryAt(distance: number): boolean {
    let first = distance;
    while (this.at(first, '(') && first - distance < MAX_NESTING) first++;
    if (!this.at(first, ...QUERY_STARTS) || !(this.operandAt(first + 1) || this.at(first + 1, '*', '/*+')))
      return false;
    return first === distance || this.at(this.pastParentheses(distance), ...QUERY_CONTINUATIONS);
  }

  protected start(): number {
    return this.LA(1).startOffset;
  }

  protected spanFrom(start: number): Span {
    return { start, end: spanOf(this.LA(0)).end };
  }

  /** Wraps the body of each rule through which the grammar recurses. */
  protected nested<T>(body: () => T): () => T {
    return () => {
      if (++this.#nesting > MAX_NESTING) {
        throw new CoppiceError({
          code: 'FAILED_TO_PARSE_TOO_COMPLEX',
          message: `The statement nests more than ${MAX_NESTING} levels deep.`,
          span: spanOf(this.LA(0)),
          hint: 'Remove needless parentheses, or name inner parts with WITH.',
        });
      }
      const result = body();
      this.#nesting--;
      return result;
    };
  }

  protected readonly identifier: Rule<Identifier> = this.rule('identifier', () => {
    const token = this.take(Name);
    return { text: unquoteName(token), span: spanOf(token) };
  });

  protected readonly dottedName: Rule<NameSyntax> = this.rule('dottedName', () => {
    const start = this.start();
    const parts = [this.SUBRULE(this.identifier)];
    this.MANY({
      GATE: () => !this.at(2, '*'),
      DEF: () => {
        this.take('.');
        parts.push(this.SUBRULE1(this.identifier));
      },
    });
    return { kind: 'name', parts, span: this.spanFrom(start) };
  });

  /** `a`, or `(a, b)`. */
  protected readonly identifiers: Rule<readonly Identifier[]> = this.rule('identifiers', () =>
    this.choose<readonly Identifier[]>(0, 'a name', [
      { ALT: () => [this.SUBRULE(this.identifier)] },
      { ALT: () => this.parenthesizedList(0, this.identifier) },
    ]),
  );

  /** Adjacent strings are one. */
  protected readonly text: Rule<string> = this.rule('text', () => {
    let value = unquoteText(this.take(Text));
    this.MANY(() => {
      value += unquoteText(this.take(Text, 1));
    });
    return value;
  });
}

function tokenType(terminal: Terminal): TokenType {
  const type = typeof terminal === 'string' ? spelledTokens().get(terminal) : terminal;
  if (!type) throw internalError(`The grammar has no token "${terminal}".`);
  return type;
}
