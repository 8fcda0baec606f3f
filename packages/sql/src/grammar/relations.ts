import { CoppiceError, unsupported } from '@coppice/core';
import type { IToken } from 'chevrotain';
import { spanOf } from '../lexer/tokenize.ts';
import { Name, Numeral } from '../lexer/tokens.ts';
import type { Expression } from '../syntax/expression.ts';
import type { AsOf, Extension, Join, JoinType, Relation, TableAlias, TableName } from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { ExpressionGrammar } from './expressions.ts';

const JOIN_TYPES = {
  INNER: 'inner',
  CROSS: 'cross',
  RIGHT: 'right',
  FULL: 'full',
  SEMI: 'semi',
  ANTI: 'anti',
} as const;

const AS_OF_WORDS = /^(?:version|timestamp|system_version|system_time)$/i;

/** The FROM clause. */
export abstract class RelationGrammar extends ExpressionGrammar {
  protected readonly fromClause: Rule<Relation> = this.rule('fromClause', () => {
    this.take('FROM');
    const start = this.start();
    const input = this.SUBRULE(this.relationPrimary);
    const extensions: Extension[] = [];
    // As in Spark, a comma binds as tightly as JOIN: the condition in `a, b JOIN c ON ...` sees `a`.
    this.MANY(() => {
      const extension = this.choose(0, 'a join', [
        { ALT: () => this.SUBRULE(this.commaJoin) },
        { ALT: () => this.SUBRULE(this.extension) },
      ]);
      extensions.push(extension);
    });
    return this.#extended(input, extensions, start);
  });

  #extended(input: Relation, extensions: readonly Extension[], start: number): Relation {
    return extensions.length === 0 ? input : { kind: 'extended', input, extensions, span: this.spanFrom(start) };
  }

  private readonly relationPrimary: Rule<Relation> = this.rule('relationPrimary', () => {
    const start = this.start();
    const source = this.choose<Relation>(0, 'a table or a subquery', [
      { GATE: () => this.operandAt(2) && !this.at(2, 'WHERE'), ALT: () => this.SUBRULE(this.inlineTable) },
      {
        GATE: () => this.at(2, '('),
        ALT: () => ({ kind: 'tableFunction', call: this.SUBRULE(this.plainCall), span: this.spanFrom(start) }),
      },
      { GATE: () => !this.ahead('WHERE', Name), ALT: () => this.SUBRULE(this.tableName) },
      { GATE: () => this.queryAt(2), ALT: () => this.SUBRULE(this.derivedTable) },
      { ALT: () => this.SUBRULE(this.parenthesizedRelation) },
    ]);
    const sample = this.OPTION({ GATE: () => this.at(2, '('), DEF: () => this.SUBRULE(this.sample) });
    return this.SUBRULE(this.aliased, { ARGS: [this.#extended(source, sample ? [sample] : [], start), start] });
  });

  protected readonly aliased = this.RULE('aliased', (input: Relation, start: number): Relation => {
    const alias = this.#optionalAlias();
    return alias ? { kind: 'aliased', input, alias, span: this.spanFrom(start) } : input;
  });

  #optionalAlias(): TableAlias | undefined {
    return this.OPTION9({
      GATE: () => this.aliasAhead(),
      DEF: () => {
        this.accept(9, 'AS');
        return this.SUBRULE(this.tableAlias);
      },
    });
  }

  protected readonly tableAlias: Rule<TableAlias> = this.rule('tableAlias', () => {
    const start = this.start();
    const name = this.SUBRULE(this.identifier);
    const columns = this.OPTION({
      GATE: () => !this.queryAt(2),
      DEF: () => this.parenthesizedList(0, this.identifier),
    });
    return { name, columns, span: this.spanFrom(start) };
  });

  protected readonly tableName: Rule<Relation> = this.rule('tableName', () => {
    const { parts, span } = this.SUBRULE(this.dottedName);
    const asOf = this.OPTION({ GATE: () => this.#asOfAhead(), DEF: () => this.SUBRULE(this.asOf) });
    const table: TableName = { kind: 'table', parts, ...(asOf && { asOf }), span };
    this.mentions = this.mentions.withTable(table);
    return table;
  });

  #asOfAhead(): boolean {
    const word = this.at(1, 'FOR') ? 2 : 1;
    return this.at(word + 1, 'AS') && /^of$/i.test(this.LA(word + 2).image) && AS_OF_WORDS.test(this.LA(word).image);
  }

  private readonly asOf: Rule<AsOf> = this.rule('asOf', () => {
    this.accept(0, 'FOR');
    const { image } = this.take(Name);
    this.take('AS');
    this.take(Name, 1);
    return { kind: /version$/i.test(image) ? 'version' : 'timestamp', value: this.SUBRULE(this.value) };
  });

  protected readonly inlineTable: Rule<Relation> = this.rule('inlineTable', () => {
    const start = this.take('VALUES').startOffset;
    const rows = this.list(0, this.expression);
    const span = this.spanFrom(start);
    return { kind: 'derived', query: { kind: 'values', rows, span }, span };
  });

  private readonly derivedTable: Rule<Relation> = this.rule('derivedTable', () => {
    const start = this.take('(').startOffset;
    const query = this.SUBRULE(this.query);
    this.take(')');
    return { kind: 'derived', query, span: this.spanFrom(start) };
  });

  private readonly parenthesizedRelation: Rule<Relation> = this.rule(
    'parenthesizedRelation',
    this.nested(() => {
      const start = this.take('(').startOffset;
      const input = this.SUBRULE(this.relationPrimary);
      const extensions: Extension[] = [];
      this.MANY(() => extensions.push(this.SUBRULE(this.extension)));
      this.take(')');
      return this.#extended(input, extensions, start);
    }),
  );

  protected readonly extension: Rule<Extension> = this.rule('extension', () =>
    this.choose(0, 'a join', [
      { ALT: () => this.SUBRULE(this.join) },
      { ALT: () => this.SUBRULE(this.lateralView) },
      { ALT: () => this.SUBRULE(this.pivot) },
      { ALT: () => this.SUBRULE(this.unpivot) },
      { ALT: () => this.SUBRULE(this.sample) },
    ]),
  );

  private readonly commaJoin: Rule<Extension> = this.rule('commaJoin', () => {
    const start = this.take(',').startOffset;
    const lateral = this.accept(0, 'LATERAL');
    const right = this.SUBRULE(this.relationPrimary);
    return { kind: 'join', type: 'inner', natural: false, lateral, right, span: this.spanFrom(start) };
  });

  private readonly join: Rule<Extension> = this.rule('join', (): Join => {
    const start = this.start();
    const natural = this.accept(0, 'NATURAL');
    const type = this.OPTION(() => this.SUBRULE(this.joinType)) ?? 'inner';
    this.take('JOIN');
    const lateral = this.accept(1, 'LATERAL');
    const right = this.SUBRULE(this.relationPrimary);
    const on = this.after(2, ['ON'], () => this.SUBRULE(this.expression));
    const using = this.OPTION1({
      GATE: () => on === undefined,
      DEF: () => {
        this.take('USING');
        return this.parenthesizedList(0, this.identifier);
      },
    });
    return { kind: 'join', type, natural, lateral, right, on, using, span: this.spanFrom(start) };
  });

  private readonly joinType: Rule<JoinType> = this.rule('joinType', () =>
    this.choose<JoinType>(0, 'a type of join', [
      { ALT: () => JOIN_TYPES[this.oneOf(1, 'INNER', 'CROSS', 'SEMI', 'ANTI')] },
      {
        ALT: () => {
          const side = this.oneOf(2, 'RIGHT', 'FULL');
          this.accept(0, 'OUTER');
          return JOIN_TYPES[side];
        },
      },
      {
        ALT: () => {
          this.take('LEFT');
          const variant = this.OPTION(() => this.oneOf(3, 'OUTER', 'SEMI', 'ANTI'));
          return variant === 'SEMI' || variant === 'ANTI' ? JOIN_TYPES[variant] : 'left';
        },
      },
    ]),
  );

  private readonly lateralView: Rule<Extension> = this.rule('lateralView', () => {
    const start = this.take('LATERAL').startOffset;
    this.take('VIEW');
    const outer = this.accept(0, 'OUTER');
    const call = this.SUBRULE(this.plainCall);
    const name = this.OPTION({
      GATE: () => !this.at(1, 'AS') && this.aliasAhead(),
      DEF: () => this.SUBRULE(this.identifier),
    });
    const columns = this.OPTION1({
      GATE: () => this.aliasAhead(),
      DEF: () => {
        this.accept(1, 'AS');
        return this.list(0, this.identifier);
      },
    });
    return { kind: 'lateralView', outer, call, name, columns: columns ?? [], span: this.spanFrom(start) };
  });

  private readonly pivot: Rule<Extension> = this.rule('pivot', () => {
    const start = this.take('PIVOT').startOffset;
    this.take('(');
    const aggregates = this.list(0, this.namedExpression);
    this.take('FOR');
    const columns = this.SUBRULE(this.identifiers);
    const values = this.SUBRULE(this.pivotValues);
    return { kind: 'pivot', aggregates, columns, values, span: this.spanFrom(start) };
  });

  private readonly unpivot: Rule<Extension> = this.rule('unpivot', () => {
    const start = this.take('UNPIVOT').startOffset;
    const includeNulls = this.accept(0, 'INCLUDE', 'NULLS');
    this.accept(1, 'EXCLUDE', 'NULLS');
    this.take('(');
    const valueColumns = this.SUBRULE(this.identifiers);
    this.take('FOR');
    const nameColumn = this.SUBRULE(this.identifier);
    const sources = this.SUBRULE(this.pivotValues);
    const alias = this.#optionalAlias();
    return { kind: 'unpivot', includeNulls, valueColumns, nameColumn, sources, alias, span: this.spanFrom(start) };
  });

  /** The `IN (...))` that ends PIVOT and UNPIVOT. */
  private readonly pivotValues: Rule<readonly Expression[]> = this.rule('pivotValues', () => {
    this.take('IN');
    const values = this.parenthesizedList(0, this.namedExpression);
    this.take(')');
    return values;
  });

  private readonly sample: Rule<Extension> = this.rule('sample', () => {
    const start = this.take('TABLESAMPLE').startOffset;
    this.take('(');
    if (/^bucket$/i.test(this.LA(1).image)) throw unsupported('TABLESAMPLE (BUCKET ...)', spanOf(this.LA(1)));
    const amount = this.SUBRULE(this.expression);
    const unit = this.oneOf(0, 'PERCENT', 'ROWS') === 'PERCENT' ? 'percent' : 'rows';
    this.take(')');
    const seed = this.after(0, ['REPEATABLE', '('], () => {
      const token = this.take(Numeral);
      this.take(')', 1);
      return this.ACTION(() => seedOf(token));
    });
    return { kind: 'sample', unit, amount, seed, span: this.spanFrom(start) };
  });
}

function seedOf(token: IToken): number {
  if (/^\d{1,18}$/.test(token.image)) return Number(token.image);
  throw new CoppiceError({
    code: 'PARSE_SYNTAX_ERROR',
    message: `The seed of a sample must be a whole number of at most 18 digits, and ${token.image} is not.`,
    span: spanOf(token),
    hint: 'Write one such as REPEATABLE (42).',
  });
}
