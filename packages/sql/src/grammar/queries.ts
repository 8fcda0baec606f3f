import { CoppiceError, nameKey } from '@coppice/core';
import type { IOrAlt } from 'chevrotain';
import type { Spelling } from '../lexer/tokens.ts';
import type { Expression } from '../syntax/expression.ts';
import type {
  Arrangement,
  Assignment,
  CommonTable,
  PipeOperator,
  PipeStep,
  Query,
  QueryBody,
  Relation,
  SetOperator,
} from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { SelectGrammar } from './select.ts';

const ARRANGING = ['ORDER', 'CLUSTER', 'DISTRIBUTE', 'SORT', 'WINDOW', 'LIMIT', 'OFFSET'] as const;

/** Whole queries: WITH, set operations, ORDER BY and LIMIT, and pipes. */
export abstract class QueryGrammar extends SelectGrammar {
  protected readonly query: Rule<Query> = this.rule(
    'query',
    this.nested(() => this.withCommonTables(() => this.SUBRULE(this.pipeline))),
  );

  /** Any WITH clause, and then what it is for. */
  protected withCommonTables(parseBody: () => QueryBody): Query {
    const start = this.start();
    const firstTable = this.mentions.tableCount;
    const clause = this.after(0, ['WITH'], () => ({
      recursive: this.acceptIf(1, () => !this.at(2, 'AS', '('), 'RECURSIVE'),
      ctes: this.list(0, this.commonTable),
    }));
    const body = parseBody();
    const { ctes = [], recursive = false } = clause ?? {};
    this.ACTION(() => this.#claimTables(firstTable, ctes, recursive));
    const tables = this.mentions.tablesFrom(firstTable);
    return { kind: 'query', ctes, recursive, body, tables, span: this.spanFrom(start) };
  }

  /** Forgets the mentions, from this one on, that refer to a CTE. */
  #claimTables(first: number, ctes: readonly CommonTable[], recursive: boolean): void {
    if (ctes.length === 0) return;
    const visibleFrom = new Map<string, number>();
    for (const { alias, query } of ctes) {
      const { text, span } = alias.name;
      if (visibleFrom.has(nameKey(text))) {
        const message = `WITH defines "${text}" twice.`;
        throw new CoppiceError({ code: 'DUPLICATED_CTE_NAMES', message, span, hint: 'Rename one of the two.' });
      }
      visibleFrom.set(nameKey(text), recursive ? span.end : query.span.end);
    }
    this.mentions = this.mentions.keepingTables(
      first,
      ({ parts }) => parts.length > 1 || parts[0].span.start < (visibleFrom.get(nameKey(parts[0].text)) ?? Infinity),
    );
  }

  private readonly commonTable: Rule<CommonTable> = this.rule('commonTable', () => {
    const alias = this.SUBRULE(this.tableAlias);
    this.accept(0, 'AS');
    return { alias, query: this.SUBRULE(this.parenthesizedQuery) };
  });

  private readonly parenthesizedQuery: Rule<Query> = this.rule('parenthesizedQuery', () => {
    this.take('(');
    const query = this.SUBRULE(this.query);
    this.take(')');
    return query;
  });

  private readonly pipeline: Rule<QueryBody> = this.rule('pipeline', () => {
    const start = this.start();
    const combined = this.SUBRULE(this.union);
    const arrangement = this.OPTION({
      GATE: () => this.at(1, ...ARRANGING),
      DEF: () => this.SUBRULE(this.arrangement),
    });
    const input: QueryBody = arrangement
      ? { kind: 'arranged', input: combined, arrangement, span: this.spanFrom(start) }
      : combined;
    const steps: PipeStep[] = [];
    this.MANY(() => {
      const stepStart = this.take('|>').startOffset;
      steps.push({ ...this.SUBRULE(this.pipeOperator), span: this.spanFrom(stepStart) });
    });
    return steps.length === 0 ? input : { kind: 'pipeline', input, steps, span: this.spanFrom(start) };
  });

  private readonly union: Rule<QueryBody> = this.rule('union', () =>
    this.#combine(this.intersection, () => this.at(1, 'UNION', 'EXCEPT', 'MINUS')),
  );

  private readonly intersection: Rule<QueryBody> = this.rule('intersection', () =>
    this.#combine(this.queryPrimary, () => this.at(1, 'INTERSECT')),
  );

  #combine(term: Rule<QueryBody>, GATE: () => boolean): QueryBody {
    const start = this.start();
    const { items, separators } = this.series(
      0,
      term,
      () => ({ before: this.spanFrom(start), operator: this.SUBRULE(this.setOperator) }),
      GATE,
    );
    let [result] = items;
    let first = 0;
    // A run of one operator is one node.
    separators.forEach(({ operator }, i) => {
      const next = separators.at(i + 1);
      if (next && next.operator.name === operator.name && next.operator.all === operator.all) return;
      const inputs = [result, ...items.slice(first + 1, i + 2)];
      result = { kind: 'setOperation', operator, inputs, span: next?.before ?? this.spanFrom(start) };
      first = i + 1;
    });
    return result;
  }

  private readonly setOperator: Rule<SetOperator> = this.rule('setOperator', () => {
    const start = this.start();
    const word = this.oneOf(0, 'UNION', 'INTERSECT', 'EXCEPT', 'MINUS');
    const all = this.OPTION(() => this.oneOf(1, 'ALL', 'DISTINCT')) === 'ALL';
    return { name: word === 'MINUS' ? 'EXCEPT' : word, all, span: this.spanFrom(start) };
  });

  private readonly queryPrimary: Rule<QueryBody> = this.rule('queryPrimary', () => {
    const start = this.start();
    const from = (relation: Relation): QueryBody => ({ kind: 'from', relation, span: this.spanFrom(start) });
    return this.choose<QueryBody>(0, 'a query', [
      { ALT: () => this.SUBRULE(this.select) },
      { ALT: () => this.SUBRULE(this.parenthesizedQuery) },
      { ALT: () => from(this.SUBRULE(this.aliased, { ARGS: [this.SUBRULE(this.inlineTable), start] })) },
      {
        ALT: () => {
          this.take('TABLE');
          return from(this.SUBRULE(this.tableName));
        },
      },
      {
        ALT: () => {
          const relation = this.SUBRULE(this.fromClause);
          return this.OPTION(() => this.SUBRULE1(this.select, { ARGS: [relation] })) ?? from(relation);
        },
      },
    ]);
  });

  private readonly arrangement: Rule<Arrangement> = this.rule('arrangement', () => ({
    orderBy: this.#by(0, 'ORDER', this.sortItem),
    clusterBy: this.#by(1, 'CLUSTER', this.expression),
    distributeBy: this.#by(2, 'DISTRIBUTE', this.expression),
    sortBy: this.#by(3, 'SORT', this.sortItem),
    windows: this.OPTION(() => this.SUBRULE(this.windowClause)),
    limit: this.after(4, ['LIMIT'], () =>
      this.choose<Expression | undefined>(0, 'a number of rows', [
        { ALT: () => void this.take('ALL') },
        { ALT: () => this.SUBRULE(this.expression) },
      ]),
    ),
    offset: this.after(5, ['OFFSET'], () => this.SUBRULE1(this.expression)),
  }));

  #by<T>(slot: number, word: (typeof ARRANGING)[number], item: Rule<T>): readonly T[] | undefined {
    return this.after(slot, [word], () => {
      this.take('BY', slot);
      return this.list(slot, item);
    });
  }

  private readonly pipeOperator: Rule<PipeOperator> = this.rule('pipeOperator', () => {
    const introduced = (word: Spelling, operator: () => PipeOperator): IOrAlt<PipeOperator> => ({
      ALT: () => {
        this.take(word);
        return operator();
      },
    });
    return this.choose<PipeOperator>(0, 'a pipe operator such as WHERE, SELECT or AGGREGATE', [
      {
        ALT: () => ({
          kind: 'select',
          list: this.SUBRULE(this.selectList),
          windows: this.OPTION(() => this.SUBRULE(this.windowClause)) ?? [],
        }),
      },
      introduced('EXTEND', () => ({ kind: 'extend', items: this.list(0, this.namedExpression) })),
      introduced('SET', () => ({ kind: 'set', assignments: this.list(1, this.assignment) })),
      introduced('DROP', () => ({ kind: 'drop', columns: this.list(2, this.dottedName) })),
      introduced('AS', () => ({ kind: 'as', alias: this.SUBRULE(this.tableAlias) })),
      introduced('WHERE', () => ({ kind: 'where', condition: this.SUBRULE(this.expression) })),
      introduced('AGGREGATE', () => ({
        kind: 'aggregate',
        items:
          this.OPTION1({ GATE: () => !this.ahead('GROUP', 'BY'), DEF: () => this.list(3, this.namedExpression) }) ?? [],
        groupBy: this.OPTION2(() => this.SUBRULE(this.groupBy)) ?? [],
      })),
      { ALT: () => this.SUBRULE(this.pipeCombination) },
      { ALT: () => ({ kind: 'extension', extension: this.SUBRULE(this.extension) }) },
      {
        GATE: () => this.at(1, ...ARRANGING),
        ALT: () => ({ kind: 'arrange', arrangement: this.SUBRULE(this.arrangement) }),
      },
    ]);
  });

  private readonly pipeCombination: Rule<PipeOperator> = this.rule('pipeCombination', () => ({
    kind: 'combine',
    operator: this.SUBRULE(this.setOperator),
    other: this.SUBRULE(this.queryPrimary),
  }));

  private readonly assignment: Rule<Assignment> = this.rule('assignment', () => {
    const column = this.SUBRULE(this.dottedName);
    this.take('=');
    return { column, value: this.SUBRULE(this.expression) };
  });
}
