import { CoppiceError, type DataType, type Span, unsupported } from '@coppice/core';
import { unquoteText } from '../lexer/quoting.ts';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, Numeral, Text } from '../lexer/tokens.ts';
import type {
  BucketClause,
  ColumnDefinition,
  Command,
  CreateClauses,
  OnConflict,
  Property,
} from '../syntax/command.ts';
import type { Identifier } from '../syntax/expression.ts';
import type { TableName } from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { QueryGrammar } from './queries.ts';

export const DATABASE_WORDS = ['DATABASE', 'SCHEMA', 'NAMESPACE'] as const;
const OTHER_COLUMN_OPTIONS = /^(?:default|generated|primary|unique|references|check|constraint|collate)$/i;
const OTHER_CLAUSES = /^(?:like|row|cluster|skewed|default|with)$/i;

/** CREATE statements. */
export abstract class DefinitionGrammar extends QueryGrammar {
  /** Refuses a statement by its words so far and the next one. */
  protected refuse(start: number): never {
    const span = { start, end: Math.max(spanOf(this.LA(1)).end || 0, spanOf(this.LA(0)).end) };
    throw unsupported(this.source.slice(span.start, span.end).replace(/\s+/g, ' '), span);
  }

  protected readonly create: Rule<Command> = this.rule('create', () => {
    const start = this.take('CREATE').startOffset;
    const replace = this.accept(0, 'OR', 'REPLACE');
    const temporary = this.OPTION(() => this.oneOf(1, 'TEMPORARY', 'TEMP')) !== undefined;
    this.acceptIf(1, () => this.at(2, 'TABLE'), 'EXTERNAL');
    return this.choose<Command>(0, 'TABLE, VIEW or DATABASE', [
      { GATE: () => !temporary, ALT: () => this.SUBRULE(this.createTable, { ARGS: [start, replace] }) },
      { ALT: () => this.SUBRULE(this.createView, { ARGS: [start, replace, temporary] }) },
      { GATE: () => !temporary && !replace, ALT: () => this.SUBRULE(this.createDatabase, { ARGS: [start] }) },
      { ALT: () => this.SUBRULE(this.refused, { ARGS: [start] }) },
    ]);
  });

  protected readonly refused = this.RULE('refused', (start: number): never => {
    this.ACTION(() => this.at(1, Name) && this.refuse(start));
    this.take(Name);
    return this.ACTION(() => this.refuse(start));
  });

  private readonly createTable = this.RULE('createTable', (start: number, replace: boolean): Command => {
    this.take('TABLE');
    const onConflict = this.#onConflict(replace);
    const name = this.SUBRULE(this.relationName);
    const columns = this.OPTION({ GATE: () => !this.queryAt(2), DEF: () => this.SUBRULE(this.columnDefinitions) });
    const clauses = this.SUBRULE(this.clauses);
    const query = this.OPTION1(() => {
      this.accept(1, 'AS');
      return this.SUBRULE(this.query);
    });
    const span = this.spanFrom(start);
    return { kind: 'createTable', name, onConflict, columns: columns ?? [], ...clauses, query, span };
  });

  private readonly createView = this.RULE(
    'createView',
    (start: number, replace: boolean, temporary: boolean): Command => {
      this.take('VIEW');
      const onConflict = this.#onConflict(replace);
      const name = this.SUBRULE(this.relationName);
      const columns = this.OPTION(() => this.SUBRULE(this.columnDefinitions)) ?? [];
      const clauses = this.SUBRULE(this.clauses);
      const definition = this.after(1, ['AS'], () => {
        const query = this.SUBRULE(this.query);
        return this.ACTION(() => {
          if (this.mentions.firstParameter) throw parameterInView(this.mentions.firstParameter.span);
          return { query, sql: this.source.slice(query.span.start, query.span.end) };
        });
      });
      const span = this.spanFrom(start);
      return { kind: 'createView', name, onConflict, temporary, columns, ...clauses, definition, span };
    },
  );

  private readonly createDatabase = this.RULE('createDatabase', (start: number): Command => {
    this.oneOf(0, ...DATABASE_WORDS);
    const onConflict = this.#onConflict(false);
    const name = this.SUBRULE(this.dottedName);
    const comment = this.after(1, ['COMMENT'], () => this.SUBRULE(this.text));
    this.ACTION(() => this.at(1, 'LOCATION', 'WITH') && this.refuse(start));
    return { kind: 'createDatabase', name, onConflict, comment, span: this.spanFrom(start) };
  });

  #onConflict(replace: boolean): OnConflict {
    const start = this.start();
    const ignore = this.accept(0, 'IF', 'NOT', 'EXISTS');
    this.ACTION(() => {
      if (!ignore || !replace) return;
      const message = 'OR REPLACE and IF NOT EXISTS contradict each other.';
      throw new CoppiceError({ code: 'INVALID_SQL_SYNTAX', message, span: this.spanFrom(start), hint: 'Keep one.' });
    });
    return replace ? 'replace' : ignore ? 'ignore' : 'fail';
  }

  /** The table that a statement acts on, which is not among those that its query reads. */
  protected readonly relationName: Rule<TableName> = this.rule('relationName', () => {
    const { parts, span } = this.SUBRULE(this.dottedName);
    return { kind: 'table', parts, span };
  });

  protected readonly clauses: Rule<CreateClauses> = this.rule('clauses', () => {
    let clauses: CreateClauses = {};
    this.MANY(() => {
      const start = this.start();
      const clause = this.SUBRULE(this.clause);
      this.ACTION(() => {
        if (Object.keys(clause).some((key) => key in clauses)) throw repeatedClause(this.spanFrom(start));
        clauses = { ...clauses, ...clause };
      });
    });
    this.ACTION(() => {
      const isCte = this.at(1, 'WITH') && this.at(3, 'AS', '(');
      if (OTHER_CLAUSES.test(this.LA(1).image) && !isCte) {
        throw unsupported(`the ${this.LA(1).image.toUpperCase()} clause here`, spanOf(this.LA(1)));
      }
    });
    return clauses;
  });

  private readonly clause: Rule<CreateClauses> = this.rule('clause', () =>
    this.choose<CreateClauses>(0, 'a clause such as PARTITIONED BY', [
      { ALT: () => ({ format: this.introduced(['USING'], () => this.SUBRULE(this.identifier)) }) },
      { ALT: () => ({ format: this.introduced(['STORED', 'AS'], () => this.SUBRULE1(this.identifier)) }) },
      { ALT: () => ({ options: this.introduced(['OPTIONS'], () => this.parenthesizedList(0, this.property)) }) },
      {
        ALT: () => ({ properties: this.introduced(['TBLPROPERTIES'], () => this.parenthesizedList(1, this.property)) }),
      },
      {
        ALT: () => ({
          partitionedBy: this.introduced(['PARTITIONED', 'BY'], () => this.parenthesizedList(2, this.partitionEntry)),
        }),
      },
      { ALT: () => ({ buckets: this.SUBRULE(this.buckets) }) },
      { ALT: () => ({ location: this.introduced(['LOCATION'], () => this.SUBRULE(this.text)) }) },
      { ALT: () => ({ comment: this.introduced(['COMMENT'], () => this.SUBRULE1(this.text)) }) },
    ]),
  );

  private readonly buckets: Rule<BucketClause> = this.rule('buckets', () => {
    const start = this.start();
    const columns = this.introduced(['CLUSTERED', 'BY'], () => this.parenthesizedList(0, this.identifier));
    const sortedBy = this.after(0, ['SORTED', 'BY'], () => this.parenthesizedList(1, this.sortedColumn)) ?? [];
    const count = this.introduced(['INTO'], () => Number(this.take(Numeral).image));
    this.take('BUCKETS');
    return { columns, sortedBy, count, span: this.spanFrom(start) };
  });

  private readonly sortedColumn: Rule<Identifier> = this.rule('sortedColumn', () => {
    const name = this.SUBRULE(this.identifier);
    this.accept(0, 'ASC');
    if (this.at(1, 'DESC')) throw unsupported('buckets sorted in descending order', spanOf(this.LA(1)));
    return name;
  });

  private readonly property: Rule<Property> = this.rule('property', () => {
    const start = this.start();
    const key = this.choose(0, 'the name of a property', [
      { ALT: () => this.SUBRULE(this.oneText) },
      { ALT: () => this.SUBRULE(this.dottedText) },
    ]);
    this.accept(0, '=');
    const value = this.choose(1, 'a string, a number, TRUE or FALSE', [
      { ALT: () => this.SUBRULE(this.text) },
      { ALT: () => this.take(Numeral).image },
      { ALT: () => String(this.oneOf(2, 'TRUE', 'FALSE') === 'TRUE') },
    ]);
    return { key, value, span: this.spanFrom(start) };
  });

  /** In `'key' 'value'`, adjacent strings are not one. */
  private readonly oneText: Rule<string> = this.rule('oneText', () => unquoteText(this.take(Text)));

  private readonly columnDefinitions: Rule<readonly ColumnDefinition[]> = this.rule('columnDefinitions', () =>
    this.parenthesizedList(0, this.columnDefinition),
  );

  private readonly partitionEntry: Rule<ColumnDefinition> = this.rule('partitionEntry', () =>
    this.choose<ColumnDefinition>(0, 'a column or a transform', [
      { GATE: () => this.at(2, '('), ALT: () => this.SUBRULE(this.transform) },
      { ALT: () => this.SUBRULE(this.columnDefinition) },
    ]),
  );

  private readonly transform: Rule<ColumnDefinition> = this.rule('transform', () => {
    const name = this.SUBRULE(this.identifier);
    return { name, transformArgs: this.parenthesizedList(0, this.transformArgument), notNull: false };
  });

  private readonly transformArgument: Rule<string> = this.rule('transformArgument', () =>
    this.choose(0, 'a number or a column', [
      { ALT: () => this.take(Numeral).image },
      { ALT: () => this.SUBRULE(this.dottedText) },
    ]),
  );

  private readonly dottedText: Rule<string> = this.rule('dottedText', () => {
    const { parts } = this.SUBRULE(this.dottedName);
    return this.ACTION(() => parts.map((part) => part.text).join('.'));
  });

  private readonly columnDefinition: Rule<ColumnDefinition> = this.rule('columnDefinition', () => {
    const name = this.SUBRULE(this.identifier);
    if (this.at(1, '(')) throw unsupported(`${name.text}(...) in a list of columns`, name.span);
    const length = this.ACTION(() => this.#lengthAhead());
    const type: DataType | undefined = this.OPTION({
      GATE: () => !this.at(1, 'COMMENT', 'NOT'),
      DEF: () => this.SUBRULE(this.dataType),
    });
    const notNullFirst = this.accept(0, 'NOT', 'NULL');
    const comment = this.after(1, ['COMMENT'], () => this.SUBRULE(this.text));
    const notNull = this.accept(2, 'NOT', 'NULL') || notNullFirst;
    if (OTHER_COLUMN_OPTIONS.test(this.LA(1).image)) {
      throw unsupported(`${this.LA(1).image.toUpperCase()} on a column`, spanOf(this.LA(1)));
    }
    return { name, type, length, notNull, comment };
  });

  #lengthAhead(): ColumnDefinition['length'] {
    const { image } = this.LA(1);
    if (!/^(?:varchar|char|character)$/i.test(image) || !this.at(2, '(')) return undefined;
    return { limit: Number(this.LA(3).image), padded: !/^varchar$/i.test(image) };
  }
}

function repeatedClause(span: Span): CoppiceError {
  return new CoppiceError({
    code: 'DUPLICATE_CLAUSES',
    message: 'This clause is given twice.',
    span,
    hint: 'Keep one.',
  });
}

function parameterInView(span: Span): CoppiceError {
  return new CoppiceError({
    code: 'UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT',
    message: 'A view cannot hold a parameter.',
    span,
    hint: 'Filter by the parameter in the query that reads the view.',
  });
}
