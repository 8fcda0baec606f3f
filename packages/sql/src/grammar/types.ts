import { arrayType, type DataType, type Field, mapType, structType } from '@coppice/core';
import { Name, Numeral, Text } from '../lexer/tokens.ts';
import { intervalType, intervalUnit, namedType } from '../type-names.ts';
import { BaseGrammar, type Rule } from './base.ts';

/** Type names and column lists. */
export abstract class TypeGrammar extends BaseGrammar {
  /** The fields that were declared NOT NULL. Kept beside them, since a type says nothing of NULL. */
  readonly notNullFields: WeakSet<Field> = new WeakSet();

  readonly dataType: Rule<DataType> = this.rule(
    'dataType',
    this.nested(() =>
      this.choose(0, 'a type', [
        { ALT: () => this.SUBRULE(this.intervalType) },
        { GATE: () => this.#opens('array'), ALT: () => this.SUBRULE(this.arrayType) },
        { GATE: () => this.#opens('map'), ALT: () => this.SUBRULE(this.mapType) },
        { GATE: () => this.#opens('struct'), ALT: () => this.SUBRULE(this.structType) },
        { ALT: () => this.SUBRULE(this.simpleType) },
      ]),
    ),
  );

  #opens(name: string): boolean {
    return this.at(2, '<', '<>') && this.LA(1).image.toLowerCase() === name;
  }

  private readonly simpleType: Rule<DataType> = this.rule('simpleType', () => {
    const start = this.start();
    const name = this.SUBRULE(this.identifier);
    const sizes = this.OPTION(() => this.parenthesizedList(0, this.size)) ?? [];
    const withoutZone = this.acceptIf(0, () => /^without$/i.test(this.LA(1).image), Name, 'TIME', 'ZONE');
    this.acceptIf(1, () => this.ahead('WITH', 'LOCAL'), 'WITH', 'LOCAL', 'TIME', 'ZONE');
    return this.ACTION(() => namedType(withoutZone ? `${name.text}_ntz` : name.text, sizes, this.spanFrom(start)));
  });

  private readonly size: Rule<number> = this.rule('size', () => Number(this.take(Numeral).image));

  private readonly intervalType: Rule<DataType> = this.rule('intervalType', () => {
    const start = this.take('INTERVAL').startOffset;
    const from = this.SUBRULE(this.unit);
    const to = this.after(0, ['TO'], () => this.SUBRULE1(this.unit));
    return this.ACTION(() => intervalType(from, to, this.spanFrom(start)));
  });

  protected readonly unit: Rule<string> = this.rule('unit', () =>
    this.choose(0, 'a unit such as DAY or MONTH', [
      { GATE: () => this.unitAt(1), ALT: () => intervalUnit(this.take(Name).image) ?? '' },
    ]),
  );

  protected unitAt(distance: number): boolean {
    return intervalUnit(this.LA(distance).image) !== undefined;
  }

  private readonly arrayType: Rule<DataType> = this.rule('arrayType', () => {
    this.take(Name);
    this.take('<');
    const element = this.SUBRULE(this.dataType);
    this.take('>');
    return arrayType(element);
  });

  private readonly mapType: Rule<DataType> = this.rule('mapType', () => {
    this.take(Name);
    this.take('<');
    const key = this.SUBRULE(this.dataType);
    this.take(',');
    const value = this.SUBRULE1(this.dataType);
    this.take('>');
    return mapType(key, value);
  });

  private readonly structType: Rule<DataType> = this.rule('structType', () => {
    this.take(Name);
    const fields = this.after(0, ['<'], () => {
      const listed = this.OPTION(() => this.SUBRULE(this.fields));
      this.take('>');
      return listed;
    });
    this.accept(1, '<>');
    return structType(fields ?? []);
  });

  readonly fields: Rule<readonly Field[]> = this.rule('fields', () => this.list(0, this.field));

  private readonly field: Rule<Field> = this.rule('field', () => {
    const name = this.SUBRULE(this.identifier).text;
    this.accept(0, ':');
    const type = this.SUBRULE(this.dataType);
    const field = { name, type };
    if (this.accept(1, 'NOT', 'NULL')) this.notNullFields.add(field);
    this.accept(2, 'COMMENT', Text);
    return field;
  });
}
