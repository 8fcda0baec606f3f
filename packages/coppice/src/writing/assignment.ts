import {
  and,
  anyOf,
  type BindContext,
  BOOLEAN,
  CoppiceError,
  canStoreAssign,
  canUpCast,
  cast,
  compare,
  type DataType,
  type ErrorDetails,
  type Expr,
  type Field,
  INT,
  isFloating,
  isIntegral,
  isNotNull,
  isNull,
  isNumeric,
  isTimestamp,
  literal,
  nameKey,
  not,
  nullPartOf,
  partsMatch,
  resolveCall,
  resolveCase,
  resolveComparison,
  resolveStructField,
  type Span,
  STRING,
  type StructType,
  sqlTypeName,
} from '@coppice/core';
import type { ColumnIds } from '@coppice/planner';
import { parseTypeOrSchema } from '@coppice/sql';
import type { StatementContext } from '../session/context.ts';
import { isWallClock, UNITLESS_TIME, wallClocksOf } from '../values/dates.ts';
import { floatOverflows } from './float-overflow.ts';
import { NO_VALUE } from './matching.ts';
import { convertEntries, somePart } from './parts.ts';
import { conditionOn } from './row-condition.ts';
import type { Target, TargetColumn } from './target.ts';

export interface AssignmentRules {
  /** The fields of structs match by name, not by position. */
  readonly byName?: boolean;
  /** A fraction, a decimal place or a time of day is refused where INSERT would cut it off, as is a FLOAT's overflow. */
  readonly keepFractions?: boolean;
  /** Values are as `rows()` gives them: a string may be one of `SPELLED_KINDS`, and a Date a day or a wall clock. */
  readonly fromObjects?: boolean;
  /** A struct's fields that are left out are NULL, as they always are from objects. */
  readonly fillsFields?: boolean;
}

/** The types that `rows()` can give as text. */
const SPELLED_KINDS: readonly DataType['kind'][] = [
  'bigint',
  'decimal',
  'date',
  'timestamp',
  'timestamp_ntz',
  'yearMonthInterval',
  'dayTimeInterval',
];

/** Converts values to a table's columns by ANSI store assignment, and checks the columns' constraints. */
export class Assignment {
  readonly #target: Target;
  readonly #rules: AssignmentRules;
  readonly #span: Span | undefined;
  readonly #context: BindContext;
  readonly #statement: StatementContext;
  /** A check fails through `raise_error`. These are the errors meant, by the message raised. */
  readonly #failures = new Map<string, ErrorDetails>();

  constructor(target: Target, rules: AssignmentRules, statement: StatementContext, span?: Span) {
    const { settings, now } = statement;
    this.#statement = statement;
    this.#target = target;
    this.#rules = rules;
    this.#span = span;
    this.#context = { timeZone: settings.timeZone, now, parseType: parseTypeOrSchema };
  }

  /** Each column's name, and its value made to fit. The first fails on a row that breaks a rule of the table. */
  assignRow(
    ids: ColumnIds,
    columns: readonly TargetColumn[],
    valueFor: (column: TargetColumn) => Expr,
  ): [string, Expr][] {
    const values = columns.map((column) => {
      const given = valueFor(column);
      const isDefaulted = given === NO_VALUE && column.default !== undefined;
      return this.#assign(isDefaulted ? literal(column.default, column.type) : given, column, ids);
    });
    let [first] = values;
    for (const { rule, sql } of this.#target.format?.base?.checks ?? []) {
      const holds = conditionOn(sql, columns, values, { ...this.#statement, ids });
      const message = `A row breaks a rule of ${this.#target.name}: ${rule}.`;
      const isBroken = not(compare('<=>', holds, literal(true, BOOLEAN)));
      first = this.#unless(isBroken, first, 'CHECK_CONSTRAINT_VIOLATION', message, 'Filter or mend those rows.');
    }
    return columns.map(({ name }, i) => [name, i === 0 ? first : values[i]]);
  }

  #assign(value: Expr, column: TargetColumn, ids: ColumnIds): Expr {
    if (column.inferred) return this.#toInferred(value, column, ids);
    const fitted = this.#fitLength(this.#checkParts(this.#convert(value, column, ids), column), column);
    if (!column.notNull) return fitted;
    const message = `The column "${column.name}" is NOT NULL, and was given a NULL.`;
    return this.#unless(isNull(value), fitted, 'NOT_NULL_ASSERT_VIOLATION', message, 'Filter or replace the NULLs.');
  }

  /** Throws the error that a failed check stands for, and any other as it is. Constants fail while being planned. */
  readonly rethrow = (error: unknown): never => {
    const meant = error instanceof CoppiceError ? this.#failures.get(error.details.message) : undefined;
    throw meant ? new CoppiceError(meant) : error;
  };

  incompatible(condition: string, problem: string, hint: string): CoppiceError {
    const message = `Cannot write to ${this.#target.name}: ${problem}`;
    return new CoppiceError({ code: `INCOMPATIBLE_DATA_FOR_TABLE.${condition}`, message, span: this.#span, hint });
  }

  #convert(value: Expr, { name, type }: Field, ids: ColumnIds): Expr {
    const from = value.type;
    if (somePart(from, type, (a, b) => this.#isBeyondCast(a, b))) {
      if (from.kind === 'timestamp') return wallClocksOf(value, type, this.#context);
      if (from.kind === 'struct' && type.kind === 'struct') return this.#reorder(value, from, type, name, ids);
      const convertPart = (part: Expr, to: DataType): Expr => this.#convert(part, { name, type: to }, ids);
      const converted = convertEntries(value, type, convertPart, { context: this.#context, ids });
      if (converted) return converted;
    }
    if (!this.#accepts(from, type)) {
      const problem = `"${name}" is ${sqlTypeName(type)}, and ${sqlTypeName(from)} cannot safely be cast to that.`;
      throw this.incompatible('CANNOT_SAFELY_CAST', problem, this.#remedy(from, type));
    }
    const refusing = (overflows: Expr, converted: Expr): Expr => {
      const message = `A ${sqlTypeName(from)} value does not fit the ${sqlTypeName(type)} column "${name}".`;
      return this.#unless(
        overflows,
        converted,
        'CAST_OVERFLOW_IN_TABLE_INSERT',
        message,
        'Use try_cast to store NULL.',
      );
    };
    if (isNumeric(from) && isNumeric(type) && !isFloating(type) && !canUpCast(from, type)) {
      const narrowed = cast(value, type, 'try');
      return refusing(and(isNotNull(value), isNull(narrowed)), narrowed);
    }
    // Spark's INSERT stores Infinity for a DOUBLE that is too large.
    const overflows = this.#rules.keepFractions ? floatOverflows(value, type, this.#context, ids) : [];
    return overflows.length > 0 ? refusing(anyOf(overflows), cast(value, type)) : cast(value, type);
  }

  #remedy(from: DataType, to: DataType): string {
    if (to.kind === 'void')
      return 'It was first written with only NULLs. Overwrite the table, with a CAST that gives it a type.';
    if (this.#rules.fromObjects && somePart(from, to, (a, b) => isNumeric(a) && isTimestamp(b))) return UNITLESS_TIME;
    return 'If that is what you mean, write the CAST.';
  }

  /** A cast matches fields by position, and takes a Date for an instant. */
  #isBeyondCast(from: DataType, to: DataType): boolean {
    if (from.kind === 'struct' && to.kind === 'struct')
      return !sameNames(from, to) && (this.#rules.byName === true || isObjectFor(from, to));
    return this.#rules.fromObjects === true && from.kind === 'timestamp' && isWallClock(to);
  }

  #accepts(from: DataType, to: DataType): boolean {
    if (partsMatch(from, to, () => true)) return partsMatch(from, to, (a, b) => this.#accepts(a, b));
    if (this.#rules.fromObjects && from.kind === 'string' && SPELLED_KINDS.includes(to.kind)) return true;
    return canStoreAssign(from, to) && !(this.#rules.keepFractions && this.#cutsOff(from, to));
  }

  #cutsOff(from: DataType, to: DataType): boolean {
    if (from.kind === 'decimal') return from.scale > (to.kind === 'decimal' ? to.scale : isIntegral(to) ? 0 : Infinity);
    if (to.kind === 'date') return isTimestamp(from);
    return isFloating(from) && isIntegral(to);
  }

  #reorder(value: Expr, from: StructType, to: StructType, path: string, ids: ColumnIds): Expr {
    const [given, wanted] = [from, to].map(({ fields }) => new Set(fields.map(({ name }) => nameKey(name))));
    const extra = from.fields.find(({ name }) => !wanted.has(nameKey(name)));
    if (extra)
      throw this.incompatible('EXTRA_STRUCT_FIELDS', `"${path}" has no field "${extra.name}".`, 'Leave it out.');
    const args = to.fields.flatMap(({ name, type }) => {
      if (given.has(nameKey(name))) {
        return [
          literal(name, STRING),
          this.#convert(resolveStructField(value, name), { name: `${path}.${name}`, type }, ids),
        ];
      }
      if (this.#rules.fromObjects || this.#rules.fillsFields) return [literal(name, STRING), literal(null, type)];
      throw this.incompatible('CANNOT_FIND_DATA', `there is no data for "${path}.${name}".`, 'Add the field.');
    });
    const result = resolveCall('named_struct', args, this.#context);
    return resolveCase([{ when: isNotNull(value), result }], undefined, 'case');
  }

  /**
   * The type of this partition column is only a reading of its directories' names. A value keeps its own spelling,
   * so that `01` joins `month=01`, and must not change that reading.
   */
  #toInferred(value: Expr, column: Field, ids: ColumnIds): Expr {
    const { name, type } = column;
    if (value.type.kind === 'void') return cast(value, STRING);
    if (type.kind === 'void' || type.kind === 'string') return value;
    if (type.kind === 'double' && value.type.kind !== 'bigint' && isNumeric(value.type)) return value;
    // A directory with the ISO text that `rows()` gives would not read as a timestamp.
    const isRespelled = this.#rules.fromObjects && isTimestamp(type);
    if (value.type.kind !== 'string' || isRespelled) return this.#convert(value, column, ids);
    const misfits = and(not(compare('=', value, literal('', STRING))), isNull(cast(value, type, 'try')));
    const message = `The directories of "${name}" in ${this.#target.name} read as ${sqlTypeName(type)}, and a new value does not.`;
    return this.#unless(
      misfits,
      value,
      'CAST_INVALID_INPUT',
      message,
      "To mix them, declare it STRING in the table's schema.",
    );
  }

  #checkParts(value: Expr, { name, notNullParts = [] }: TargetColumn): Expr {
    if (notNullParts.length === 0) return value;
    const when = anyOf(notNullParts.map((way) => nullPartOf(value, way)));
    const message = `A field, element or value inside "${name}" is NOT NULL, and was given a NULL.`;
    return this.#unless(when, value, 'NOT_NULL_ASSERT_VIOLATION', message, 'Filter or replace the NULLs.');
  }

  /** As in Spark, spaces past the limit are dropped, and CHAR is padded to it. */
  #fitLength(value: Expr, { name, length }: TargetColumn): Expr {
    if (!length) return value;
    const call = (callee: string, ...args: Expr[]): Expr => resolveCall(callee, args, this.#context);
    const limit = literal(length.limit, INT);
    const tooLong = resolveComparison('>', call('length', call('rtrim', value)), limit);
    const message = `A value for "${name}" is longer than its ${length.limit} characters.`;
    const fitted = call(length.padded ? 'rpad' : 'left', value, limit);
    return this.#unless(tooLong, fitted, 'EXCEED_LIMIT_LENGTH', message, 'Shorten it, or declare the column STRING.');
  }

  #unless(when: Expr, value: Expr, code: string, message: string, hint: string): Expr {
    this.#failures.set(message, { code, message, hint, span: this.#span });
    const result = resolveCall('raise_error', [literal(message, STRING)], this.#context);
    return resolveCase([{ when, result }], value, 'case');
  }
}

function sameNames({ fields: own }: StructType, { fields }: StructType): boolean {
  return own.length === fields.length && own.every(({ name }, i) => nameKey(name) === nameKey(fields[i].name));
}

/** The order of a parameter's keys means nothing, so it goes by position only where no name tells its place. */
function isObjectFor({ isUnordered, fields }: StructType, to: StructType): boolean {
  if (!isUnordered) return false;
  const names = new Set(to.fields.map(({ name }) => nameKey(name)));
  return fields.some(({ name }) => names.has(nameKey(name)));
}
