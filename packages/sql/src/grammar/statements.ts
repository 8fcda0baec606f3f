import { CoppiceError, unsupported } from '@coppice/core';
import { EOF, type IToken } from 'chevrotain';
import { unquoteName, unquoteText } from '../lexer/quoting.ts';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, QuotedName, Text } from '../lexer/tokens.ts';
import type { ExplainStatement, Statement } from '../syntax/statement.ts';
import type { Rule } from './base.ts';
import { CommandGrammar } from './commands.ts';

const TIME_ZONE = 'spark.sql.session.timeZone';
const EXPLAIN_MODES: readonly ExplainStatement['mode'][] = ['formatted', 'extended', 'json'];
const OTHER_EXPLAIN_MODES = /^(?:codegen|cost|logical)$/i;
/** The first words of the statements that coppice lacks, with what to do instead. */
const OTHER_STATEMENTS: readonly (readonly [words: RegExp, hint?: string])[] = [
  [
    /^(?:delete|load|merge|replace|truncate|update)$/i,
    'Rows change by INSERT INTO and INSERT OVERWRITE, and tables by CREATE and DROP.',
  ],
  [
    /^(?:cache|clear|uncache)$/i,
    "A DataFrame's cache() holds rows in memory, and CREATE TABLE ... AS keeps them in files.",
  ],
  [/^(?:begin|commit|rollback)$/i, 'Each statement commits by itself.'],
  [/^(?:declare|execute)$/i, 'Pass values as parameters: ? or :name.'],
  [/^(?:add|call|comment|grant|list|revoke|vacuum)$/i],
];

/** Statements. This is the whole grammar. */
export class StatementGrammar extends CommandGrammar {
  constructor(validate: boolean) {
    super(validate);
    this.performSelfAnalysis();
  }

  readonly statement: Rule<Statement> = this.rule('statement', () =>
    this.choose(0, 'a statement such as SELECT', [
      { ALT: () => this.SUBRULE(this.explain) },
      { ALT: () => this.SUBRULE(this.plainStatement) },
    ]),
  );

  private readonly plainStatement: Rule<Statement> = this.rule('plainStatement', () => {
    const start = this.start();
    return this.choose<Statement>(0, 'a statement such as SELECT', [
      { GATE: () => this.ahead('SET', 'TIME', 'ZONE'), ALT: () => this.SUBRULE(this.setTimeZone) },
      { ALT: () => this.SUBRULE(this.set) },
      { ALT: () => this.SUBRULE(this.resetSetting) },
      {
        GATE: () => !this.insertFollowsWith(),
        ALT: () => ({ kind: 'query', query: this.SUBRULE(this.query), span: this.spanFrom(start) }),
      },
      { ALT: () => this.SUBRULE(this.command) },
      {
        GATE: () => OTHER_STATEMENTS.some(([words]) => words.test(this.LA(1).image)),
        ALT: () => this.SUBRULE(this.otherStatement),
      },
    ]);
  });

  private readonly otherStatement: Rule<Statement> = this.rule('otherStatement', () => {
    const word = this.take(Name);
    return this.ACTION(() => {
      const hint = OTHER_STATEMENTS.find(([words]) => words.test(word.image))?.[1];
      throw unsupported(`${word.image.toUpperCase()} statements`, spanOf(word), hint);
    });
  });

  private readonly explain: Rule<Statement> = this.rule('explain', () => {
    const start = this.take('EXPLAIN').startOffset;
    const analyzeFirst = this.accept(0, 'ANALYZE');
    const word = this.LA(1).image.toLowerCase();
    if (OTHER_EXPLAIN_MODES.test(word)) {
      throw unsupported(`EXPLAIN ${word.toUpperCase()}`, spanOf(this.LA(1)), 'Use FORMATTED, EXTENDED or JSON.');
    }
    const mode = EXPLAIN_MODES.find((name) => name === word);
    this.acceptIf(1, () => mode !== undefined, Name);
    const analyze = this.acceptIf(2, () => !analyzeFirst, 'ANALYZE') || analyzeFirst;
    const statement = this.SUBRULE(this.plainStatement);
    return { kind: 'explain', mode: mode ?? 'simple', analyze, statement, span: this.spanFrom(start) };
  });

  private readonly setTimeZone: Rule<Statement> = this.rule('setTimeZone', () => {
    const start = this.take('SET').startOffset;
    this.take('TIME');
    this.take('ZONE');
    const value = this.choose(0, "a time zone such as 'Europe/Rome', or LOCAL", [
      { ALT: () => this.SUBRULE(this.text) },
      {
        ALT: () => {
          this.take('LOCAL');
          return this.ACTION(() => new Intl.DateTimeFormat().resolvedOptions().timeZone);
        },
      },
      { ALT: () => this.SUBRULE(this.zoneOffset) },
    ]);
    return { kind: 'set', key: TIME_ZONE, value, span: this.spanFrom(start) };
  });

  /** `INTERVAL 2 HOURS` or `INTERVAL '-08:00' HOUR TO MINUTE`, as the offset that names the zone. */
  private readonly zoneOffset: Rule<string> = this.rule('zoneOffset', () => {
    const interval = this.SUBRULE(this.interval);
    return this.ACTION(() => {
      const term = interval.kind === 'interval' && interval.terms.length === 1 ? interval.terms[0] : undefined;
      const match = term?.unit === 'hour' ? /^([+-]?)(\d\d?)((?::\d\d){0,2})$/.exec(term.amount) : null;
      if (!match) throw unsupported('this interval as a time zone', interval.span, "Write an offset such as '+05:30'.");
      const [, sign, hours, rest] = match;
      return `${(sign === '-') === term?.negated ? '+' : '-'}${hours.padStart(2, '0')}${rest || ':00'}`;
    });
  });

  private readonly set: Rule<Statement> = this.rule('set', () => {
    const start = this.take('SET').startOffset;
    return this.ACTION(() => {
      const tokens = this.#rest();
      const span = this.spanFrom(start);
      if (tokens.length === 0 || this.#rawText(tokens) === '-v') return { kind: 'set', span };
      // In `a=>b` the lexer has joined the sign to what follows it.
      const sign = tokens.findIndex((token) => token.image.startsWith('='));
      if (sign < 0) return { kind: 'set', key: this.#key(tokens, start), span };
      const value = this.#value(tokens[sign], tokens.slice(sign + 1));
      return { kind: 'set', key: this.#key(tokens.slice(0, sign), start), value, span };
    });
  });

  private readonly resetSetting: Rule<Statement> = this.rule('resetSetting', () => {
    const start = this.take('RESET').startOffset;
    return this.ACTION(() => {
      const tokens = this.#rest();
      return {
        kind: 'reset',
        key: tokens.length > 0 ? this.#key(tokens, start) : undefined,
        span: this.spanFrom(start),
      };
    });
  });

  /** Keys and values are raw text, which need not be SQL. */
  #rest(): IToken[] {
    const tokens: IToken[] = [];
    for (; !this.at(1, EOF, ';'); this.SKIP_TOKEN()) tokens.push(this.LA(1));
    return tokens;
  }

  #rawText(tokens: readonly IToken[]): string {
    return tokens.length === 0 ? '' : this.source.slice(tokens[0].startOffset, spanOf(tokens[tokens.length - 1]).end);
  }

  #key(tokens: readonly IToken[], start: number): string {
    if (tokens.length === 1 && tokens[0].tokenType === QuotedName) return unquoteName(tokens[0]);
    const key = this.#rawText(tokens);
    if (/^[\w.:-]+$/.test(key)) return key;
    throw new CoppiceError({
      code: 'INVALID_SET_SYNTAX',
      message: `"${key}" is not the name of a setting.`,
      span: this.spanFrom(start),
      hint: 'Write SET name = value, SET name or RESET name.',
    });
  }

  #value(sign: IToken, tokens: readonly IToken[]): string {
    if (tokens.length === 1 && tokens[0].tokenType === Text) return unquoteText(tokens[0]);
    if (tokens.length === 1 && tokens[0].tokenType === QuotedName) return unquoteName(tokens[0]);
    const value = this.#rawText([sign, ...tokens])
      .slice(1)
      .trim();
    // As raw text, the marker itself would be stored.
    if (!/^:[a-z_]\w*$/i.test(value) && !tokens.some(({ image }) => image === '?')) return value;
    throw new CoppiceError({
      code: 'INVALID_SET_SYNTAX',
      message: 'SET takes no parameter.',
      span: this.spanFrom(tokens[0].startOffset),
      hint: 'Write the value out, in quotes if it looks like a marker. The sql tag passes one with sql.id(text).',
    });
  }
}
