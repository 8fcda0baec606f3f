import { EOF, type IToken } from 'chevrotain';
import { Name, Numeral, Text } from '../lexer/tokens.ts';
import type { AnalyzeTable, Command, Insert, InsertDirectory, PartitionValue } from '../syntax/command.ts';
import type { NameSyntax } from '../syntax/expression.ts';
import type { TableName } from '../syntax/query.ts';
import type { Rule } from './base.ts';
import { DATABASE_WORDS, DefinitionGrammar } from './definitions.ts';

/** By the WITH, since a parse that has paused asks again each time that it goes on. */
const insertFollows = new WeakMap<IToken, boolean>();

/** The statements that write data, or read or change the catalog. */
export abstract class CommandGrammar extends DefinitionGrammar {
  protected readonly command: Rule<Command> = this.rule('command', () =>
    this.choose<Command>(0, 'a statement', [
      { ALT: () => this.SUBRULE(this.create) },
      { ALT: () => this.SUBRULE(this.anyInsert) },
      { ALT: () => this.SUBRULE(this.drop) },
      { ALT: () => this.SUBRULE(this.alter) },
      { ALT: () => this.SUBRULE(this.use) },
      { ALT: () => this.SUBRULE(this.show) },
      { ALT: () => this.SUBRULE(this.describe) },
      { ALT: () => this.SUBRULE(this.refresh) },
      { ALT: () => this.SUBRULE(this.analyzeTable) },
      { ALT: () => this.SUBRULE(this.optimize) },
    ]),
  );

  private readonly anyInsert: Rule<Insert | InsertDirectory> = this.rule('anyInsert', () => {
    const inserts: (Insert | InsertDirectory)[] = [];
    const query = this.withCommonTables(() => {
      const insert = this.choose<Insert | InsertDirectory>(0, 'INSERT', [
        { GATE: () => this.#directoryAhead(), ALT: () => this.SUBRULE(this.insertDirectory) },
        { ALT: () => this.SUBRULE(this.insert) },
      ]);
      inserts.push(insert);
      return insert.query;
    });
    return query.ctes.length === 0 ? inserts[0] : { ...inserts[0], query, span: query.span };
  });

  /** Tells `WITH a AS (...) INSERT` from a query. */
  protected insertFollowsWith(): boolean {
    if (!this.at(1, 'WITH')) return false;
    const follows = insertFollows.get(this.LA(1)) ?? this.#insertAfterCommonTables();
    insertFollows.set(this.LA(1), follows);
    return follows;
  }

  #insertAfterCommonTables(): boolean {
    for (let distance = 2; !this.at(distance, EOF); distance++) {
      if (!this.at(distance, '(')) continue;
      const next = this.pastParentheses(distance);
      if (!this.at(next, ',', 'AS', '(')) return this.at(next, 'INSERT');
      distance = next - 1;
    }
    return false;
  }

  private readonly insert: Rule<Insert> = this.rule('insert', () => {
    const start = this.take('INSERT').startOffset;
    const overwrite = this.oneOf(0, 'INTO', 'OVERWRITE') === 'OVERWRITE';
    this.accept(0, 'TABLE');
    const table = this.SUBRULE(this.relationName);
    const partition = this.OPTION(() => this.SUBRULE(this.partition)) ?? [];
    const ifNotExists = this.acceptIf(1, () => overwrite && partition.length > 0, 'IF', 'NOT', 'EXISTS');
    const columns = this.OPTION1({
      GATE: () => this.at(2, Name) && this.at(3, ',', ')'),
      DEF: () => this.parenthesizedList(0, this.identifier),
    });
    const byName = this.acceptIf(2, () => columns === undefined, 'BY', 'NAME');
    this.ACTION(() => this.at(1, 'REPLACE') && this.refuse(start));
    const query = this.SUBRULE(this.query);
    const span = this.spanFrom(start);
    return { kind: 'insert', table, overwrite, partition, ifNotExists, columns, byName, query, span };
  });

  #directoryAhead(): boolean {
    return this.ahead('INSERT', 'OVERWRITE', 'LOCAL', 'DIRECTORY') || this.ahead('INSERT', 'OVERWRITE', 'DIRECTORY');
  }

  private readonly insertDirectory: Rule<InsertDirectory> = this.rule('insertDirectory', () => {
    const start = this.take('INSERT').startOffset;
    this.take('OVERWRITE');
    this.accept(0, 'LOCAL');
    const location = this.introduced(['DIRECTORY'], () => this.OPTION(() => this.SUBRULE(this.text)));
    const clauses = this.SUBRULE(this.clauses);
    return {
      kind: 'insertDirectory',
      location,
      ...clauses,
      query: this.SUBRULE(this.query),
      span: this.spanFrom(start),
    };
  });

  private readonly partition: Rule<readonly PartitionValue[]> = this.rule('partition', () =>
    this.introduced(['PARTITION'], () => this.parenthesizedList(0, this.partitionValue)),
  );

  private readonly partitionValue: Rule<PartitionValue> = this.rule('partitionValue', () => ({
    column: this.SUBRULE(this.identifier),
    value: this.after(0, ['='], () => this.SUBRULE(this.expression)),
  }));

  private readonly drop: Rule<Command> = this.rule('drop', () => {
    const start = this.take('DROP').startOffset;
    return this.choose<Command>(0, 'TABLE, VIEW or DATABASE', [
      {
        ALT: () => {
          const kind = this.oneOf(1, 'TABLE', 'VIEW') === 'TABLE' ? 'dropTable' : 'dropView';
          const ifExists = this.accept(0, 'IF', 'EXISTS');
          const name = this.SUBRULE(this.relationName);
          this.accept(1, 'PURGE');
          return { kind, name, ifExists, span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          this.oneOf(2, ...DATABASE_WORDS);
          const ifExists = this.accept(2, 'IF', 'EXISTS');
          const name = this.SUBRULE(this.dottedName);
          const cascade = this.OPTION(() => this.oneOf(3, 'RESTRICT', 'CASCADE')) === 'CASCADE';
          return { kind: 'dropDatabase', name, ifExists, cascade, span: this.spanFrom(start) };
        },
      },
      { ALT: () => this.SUBRULE(this.refused, { ARGS: [start] }) },
    ]);
  });

  private readonly alter: Rule<Command> = this.rule('alter', () => {
    const start = this.take('ALTER').startOffset;
    const table = this.#tableOrRefuse(start);
    return this.choose<Command>(0, 'DROP PARTITION', [
      {
        GATE: () => this.at(2, 'PARTITION', 'IF'),
        ALT: () => {
          this.take('DROP');
          const ifExists = this.accept(0, 'IF', 'EXISTS');
          const partitions = this.list(0, this.partition);
          this.accept(1, 'PURGE');
          return { kind: 'dropPartitions', table, ifExists, partitions, span: this.spanFrom(start) };
        },
      },
      {
        ALT: () =>
          this.introduced(['RECOVER', 'PARTITIONS'], () => ({ kind: 'refresh', table, span: this.spanFrom(start) })),
      },
      { ALT: () => this.SUBRULE(this.refused, { ARGS: [start] }) },
    ]);
  });

  #tableOrRefuse(start: number): TableName {
    this.ACTION(() => this.at(1, 'TABLE', EOF) || this.refuse(start));
    return this.introduced(['TABLE'], () => this.SUBRULE(this.relationName));
  }

  private readonly use: Rule<Command> = this.rule('use', () => {
    const start = this.take('USE').startOffset;
    this.OPTION({ GATE: () => this.at(2, Name), DEF: () => this.oneOf(0, ...DATABASE_WORDS) });
    return { kind: 'use', name: this.SUBRULE(this.dottedName), span: this.spanFrom(start) };
  });

  private readonly show: Rule<Command> = this.rule('show', () => {
    const start = this.take('SHOW').startOffset;
    return this.choose<Command>(0, 'TABLES, VIEWS, DATABASES, PARTITIONS, COLUMNS or FUNCTIONS', [
      {
        ALT: () => {
          this.oneOf(1, 'DATABASES', 'SCHEMAS', 'NAMESPACES');
          const parent = this.OPTION5(() => this.SUBRULE5(this.within));
          return { kind: 'showDatabases', parent, pattern: this.SUBRULE(this.pattern), span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          const kind = this.oneOf(2, 'TABLES', 'VIEWS') === 'TABLES' ? 'showTables' : 'showViews';
          const database = this.OPTION(() => this.SUBRULE(this.within));
          return { kind, database, pattern: this.SUBRULE1(this.pattern), span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          const table = this.introduced(['PARTITIONS'], () => this.SUBRULE(this.relationName));
          const partition = this.OPTION1(() => this.SUBRULE(this.partition)) ?? [];
          return { kind: 'showPartitions', table, partition, span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          const name = this.introduced(['COLUMNS'], () => this.SUBRULE1(this.within));
          const database = this.OPTION2(() => this.SUBRULE2(this.within));
          return this.ACTION(() => {
            const parts = [...(database?.parts ?? []), ...name.parts];
            return {
              kind: 'showColumns',
              table: { kind: 'table', parts, span: name.span },
              span: this.spanFrom(start),
            };
          });
        },
      },
      {
        ALT: () => {
          this.accept(3, 'ALL');
          this.take('FUNCTIONS');
          return { kind: 'showFunctions', pattern: this.SUBRULE2(this.pattern), span: this.spanFrom(start) };
        },
      },
      { ALT: () => this.SUBRULE(this.refused, { ARGS: [start] }) },
    ]);
  });

  private readonly within: Rule<NameSyntax> = this.rule('within', () => {
    this.oneOf(0, 'IN', 'FROM');
    return this.SUBRULE(this.dottedName);
  });

  private readonly pattern: Rule<string | undefined> = this.rule('pattern', () =>
    this.OPTION(() => {
      this.accept(0, 'LIKE');
      return this.SUBRULE(this.text);
    }),
  );

  private readonly describe: Rule<Command> = this.rule('describe', () => {
    const start = this.start();
    this.oneOf(0, 'DESCRIBE', 'DESC');
    const isLast = (): boolean => this.at(2, EOF, '.');
    return this.choose<Command>(1, 'a table or a query', [
      {
        GATE: () => !isLast(),
        ALT: () => {
          this.oneOf(2, ...DATABASE_WORDS);
          this.acceptIf(0, () => !isLast(), 'EXTENDED');
          return { kind: 'describeDatabase', name: this.SUBRULE(this.dottedName), span: this.spanFrom(start) };
        },
      },
      {
        GATE: () => !isLast(),
        ALT: () => {
          this.take('FUNCTION');
          this.acceptIf(3, () => !isLast(), 'EXTENDED');
          return { kind: 'describeFunction', name: this.SUBRULE1(this.identifier), span: this.spanFrom(start) };
        },
      },
      {
        GATE: () => !isLast() && /^history$/i.test(this.LA(1).image),
        ALT: () => {
          this.take(Name);
          const table = this.SUBRULE1(this.relationName);
          const limit = this.after(4, ['LIMIT'], () => Number(this.take(Numeral).image));
          return { kind: 'describeHistory', table, limit, span: this.spanFrom(start) };
        },
      },
      {
        GATE: () => !isLast() && !this.at(1, 'TABLE'),
        ALT: () => {
          this.accept(1, 'QUERY');
          return { kind: 'describeQuery', query: this.SUBRULE(this.query), span: this.spanFrom(start) };
        },
      },
      {
        ALT: () => {
          this.ACTION(() => !isLast() && /^detail$/i.test(this.LA(1).image) && this.refuse(start));
          this.acceptIf(2, () => !isLast(), 'TABLE');
          const extended = this.OPTION({ GATE: () => !isLast(), DEF: () => this.oneOf(3, 'EXTENDED', 'FORMATTED') });
          const table = this.SUBRULE(this.relationName);
          this.ACTION(() => this.at(1, 'PARTITION', 'AS') && !this.at(2, EOF) && this.refuse(start));
          const column = this.OPTION1(() => this.SUBRULE(this.identifier));
          return { kind: 'describeTable', table, extended: extended !== undefined, column, span: this.spanFrom(start) };
        },
      },
    ]);
  });

  private readonly refresh: Rule<Command> = this.rule('refresh', () => {
    const start = this.start();
    if (this.oneOf(0, 'REFRESH', 'MSCK', 'REPAIR') === 'REFRESH')
      this.ACTION(() => this.at(1, Text) && this.refuse(start));
    this.acceptIf(0, () => this.at(2, 'TABLE'), 'REPAIR');
    this.accept(1, 'TABLE');
    const table = this.SUBRULE(this.relationName);
    this.acceptIf(2, () => /^(?:add|drop|sync)$/i.test(this.LA(1).image), Name, 'PARTITIONS');
    return { kind: 'refresh', table, span: this.spanFrom(start) };
  });

  private readonly analyzeTable: Rule<Command> = this.rule('analyzeTable', () => {
    const start = this.take('ANALYZE').startOffset;
    const table = this.#tableOrRefuse(start);
    this.ACTION(() => this.at(1, 'PARTITION') && this.refuse(start));
    const noScan = this.introduced(['COMPUTE', 'STATISTICS'], () => this.accept(0, 'NOSCAN'));
    const columns = this.OPTION({
      GATE: () => !noScan,
      DEF: () => {
        this.take('FOR');
        return this.choose<AnalyzeTable['columns']>(0, 'ALL COLUMNS or COLUMNS', [
          { ALT: () => this.introduced(['ALL', 'COLUMNS'], () => 'all' as const) },
          {
            ALT: () => {
              this.take('COLUMNS', 1);
              return this.list(0, this.identifier);
            },
          },
        ]);
      },
    });
    return { kind: 'analyzeTable', table, noScan, columns: columns ?? [], span: this.spanFrom(start) };
  });

  private readonly optimize: Rule<Command> = this.rule('optimize', () => {
    const start = this.take('OPTIMIZE').startOffset;
    const table = this.SUBRULE(this.relationName);
    const where = this.after(0, ['WHERE'], () => this.SUBRULE(this.expression));
    const zorderBy = this.after(1, ['ZORDER', 'BY'], () =>
      this.choose(0, 'columns', [
        { ALT: () => this.parenthesizedList(0, this.identifier) },
        { ALT: () => this.list(1, this.identifier) },
      ]),
    );
    return { kind: 'optimize', table, where, zorderBy: zorderBy ?? [], span: this.spanFrom(start) };
  });
}
