import {
  aggregateFunction,
  callColumnName,
  isNested,
  type Literal,
  mapEachInSteps,
  nameKey,
  type Steps,
  sqlTypeName,
  VOID,
  valueToString,
} from '@coppice/core';
import type {
  BinarySyntax,
  CallSyntax,
  CaseSyntax,
  Expression,
  LikeSyntax,
  NameSyntax,
  SortItem,
  StarSyntax,
} from '@coppice/sql';
import { dotted, findName, type Match } from '../scope.ts';
import type { Environment, SubqueryForm } from './environment.ts';
import { bindLiteral } from './literals.ts';
import { operatorText } from './operator-names.ts';
import { expandStar, matchedValue } from './stars.ts';

/** Spark repeats the subject of a CASE in every branch, so the name of a nested one would double at each level. */
const LONGEST_REPEATED_TEXT = 10_000;

// Spark names a column without an alias after its expression. All syntax here has already been bound without error.

/** Functions that may be called without parentheses, unless a column has their name. */
export const BARE_FUNCTIONS: ReadonlySet<string> = new Set(['current_date', 'current_timestamp', 'current_user']);

export const HIVE_GROUPING_ID = 'grouping__id';

const LAMBDA_PARAMETER = 'namedlambdavariable()';

/** The name that an alias gives, or that a column or a field hands on. */
export function inheritedName(syntax: Expression): string | undefined {
  if (syntax.kind === 'alias') return syntax.names[0].text;
  return syntax.kind === 'name' ? syntax.parts.at(-1)?.text : undefined;
}

export function* columnName(syntax: Expression, environment: Environment): Steps<string> {
  const match = (name: NameSyntax): Match | undefined => findName(name, environment.scopes);
  if (syntax.kind === 'alias') return syntax.names[0].text;
  if (syntax.kind === 'name' && match(syntax)) return syntax.parts[syntax.parts.length - 1].text;
  if (syntax.kind === 'field' && syntax.input.kind === 'name') return syntax.name.text;
  if (syntax.kind === 'cast') {
    let { input } = syntax;
    while (syntax.keepsName && input.kind === 'cast') input = input.input;
    const isNamed = input.kind === 'alias' || (input.kind === 'name' && match(input)?.fields.length === 0);
    if (isNamed) return yield* columnName(input, environment);
  }
  return yield* expressionText(syntax, environment);
}

export function expressionText(syntax: Expression, environment: Environment): Steps<string> {
  return new Namer(environment, new Set()).text(syntax);
}

class Namer {
  readonly #environment: Environment;
  readonly #lambdaParameters: ReadonlySet<string>;

  constructor(environment: Environment, lambdaParameters: ReadonlySet<string>) {
    this.#environment = environment;
    this.#lambdaParameters = lambdaParameters;
  }

  *text(syntax: Expression): Steps<string> {
    switch (syntax.kind) {
      case 'null':
      case 'boolean':
      case 'string':
      case 'number':
      case 'typedLiteral':
      case 'interval':
      case 'parameter':
        return this.#literal(bindLiteral(syntax, this.#environment.context));
      case 'name':
        return this.#name(syntax);
      case 'star':
        return this.#expanded(syntax).join(', ');
      case 'field':
        return `${yield* this.text(syntax.input)}.${syntax.name.text}`;
      case 'subscript':
        return yield* this.#subscript(syntax.input, syntax.index);
      case 'call':
        return yield* this.#call(syntax);
      case 'unary':
        if (syntax.operator === '~') return `~${yield* this.text(syntax.input)}`;
        return `(${syntax.operator.toUpperCase()} ${yield* this.text(syntax.input)})`;
      case 'binary':
        return yield* this.#binary(syntax);
      case 'and':
      case 'or':
        return balancedText(yield* this.#arguments(syntax.terms), syntax.kind.toUpperCase());
      case 'is': {
        const input = yield* this.text(syntax.input);
        if (syntax.test === 'true' || syntax.test === 'false')
          return negatedIf(syntax.negated, `(${input} <=> ${syntax.test})`);
        // Spark turns IS UNKNOWN into IS NULL as soon as it has an operand to resolve.
        const test = syntax.input.kind === 'boolean' ? syntax.test.toUpperCase() : 'NULL';
        return `(${input} IS ${syntax.negated ? 'NOT ' : ''}${test})`;
      }
      case 'between':
        return `between(${(yield* this.#arguments([syntax.input, syntax.low, syntax.high])).join(', ')})`;
      case 'inList':
        return `(${yield* this.text(syntax.input)} IN (${(yield* this.#arguments(syntax.list)).join(', ')}))`;
      case 'like':
        return yield* this.#like(syntax);
      case 'case':
        return yield* this.#case(syntax);
      case 'cast':
        if (isNested(syntax.type)) return yield* this.text(syntax.input);
        return `${syntax.mode === 'try' ? 'TRY_' : ''}CAST(${yield* this.text(syntax.input)} AS ${sqlTypeName(syntax.type)})`;
      case 'row': {
        const texts = yield* mapEachInSteps(syntax.items, (item) => this.text(item));
        const fields = texts.map((text, i) => `${inheritedName(syntax.items[i]) ?? `col${i + 1}`}, ${text}`);
        return `named_struct(${fields.join(', ')})`;
      }
      case 'alias':
        return `${yield* this.text(syntax.input)} AS ${syntax.names[0].text}`;
      case 'lambda': {
        const params = new Set([...this.#lambdaParameters, ...syntax.params.map((param) => nameKey(param.text))]);
        const body = yield* new Namer(this.#environment, params).text(syntax.body);
        return `lambdafunction(${[body, ...syntax.params.map(() => LAMBDA_PARAMETER)].join(', ')})`;
      }
      case 'inQuery':
      case 'exists':
      case 'scalarQuery':
        return yield* this.#subquery(syntax);
    }
  }

  *#subquery(syntax: SubqueryForm): Steps<string> {
    const outer = this.#environment.subqueries.outerNames(syntax).join(', ');
    if (syntax.kind !== 'inQuery') return `${syntax.kind === 'exists' ? 'exists' : 'scalarsubquery'}(${outer})`;
    const items = syntax.input.kind === 'row' ? yield* this.#arguments(syntax.input.items) : undefined;
    const value = items
      ? `named_struct(${items.map((item) => `'${item}', ${item}`).join(', ')})`
      : yield* this.text(syntax.input);
    return `(${value} IN (listquery(${outer})))`;
  }

  #literal({ value, type }: Literal): string {
    if (value === null) return 'NULL';
    if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex').toUpperCase()}'`;
    const text = valueToString(value, type, this.#environment.context);
    if (type.kind === 'decimal') return decimalText(text);
    return ['date', 'timestamp', 'timestamp_ntz'].includes(type.kind) ? `${type.kind.toUpperCase()} '${text}'` : text;
  }

  #name(name: NameSyntax): string {
    const [first, ...rest] = name.parts;
    if (this.#lambdaParameters.has(nameKey(first.text))) return dotted([{ ...first, text: LAMBDA_PARAMETER }, ...rest]);
    const match = findName(name, this.#environment.scopes);
    if (!match) return nameKey(first.text) === HIVE_GROUPING_ID ? first.text : `${nameKey(first.text)}()`;
    const text = dotted([match.written, ...match.fields]);
    return match.scope.kind === 'lateral' ? `lateralAliasReference(${text})` : text;
  }

  *#subscript(input: Expression, index: Expression): Steps<string> {
    const match = input.kind === 'name' ? findName(input, this.#environment.scopes) : undefined;
    const isField = match !== undefined && matchedValue(match).type.kind === 'struct';
    return isField
      ? `${yield* this.text(input)}.${yield* this.text(index)}`
      : `${yield* this.text(input)}[${yield* this.text(index)}]`;
  }

  *#arguments(args: readonly Expression[]): Steps<string[]> {
    const texts: string[] = [];
    for (const arg of args) {
      if (arg.kind !== 'star') texts.push(yield* this.text(arg));
      else for (const name of this.#expanded(arg)) texts.push(name);
      yield;
    }
    return texts;
  }

  #expanded(star: StarSyntax): string[] {
    const { input, context } = this.#environment;
    return expandStar(star, input, context).map(({ name }) => name);
  }

  *#binary(syntax: BinarySyntax): Steps<string> {
    const [leftType, rightType] = this.#environment.context.operandTypes.get(syntax) ?? [VOID, VOID];
    const left = { text: yield* this.text(syntax.left), type: leftType };
    return operatorText(syntax.operator, left, { text: yield* this.text(syntax.right), type: rightType });
  }

  *#like({ operator, negated, quantifier, patterns, escape: escapeCharacter, ...syntax }: LikeSyntax): Steps<string> {
    const input = yield* this.text(syntax.input);
    if (quantifier && patterns.every((pattern) => pattern.kind === 'string')) {
      return `${negated ? 'not' : ''}like${quantifier}(${operator === 'ilike' ? `lower(${input})` : input})`;
    }
    const escaping = escapeCharacter === undefined || escapeCharacter === '\\' ? '' : ` ESCAPE '${escapeCharacter}'`;
    const matches = (yield* this.#arguments(patterns)).map((pattern) => {
      if (operator === 'like') return negatedIf(negated, `${input} LIKE ${pattern}${escaping}`);
      return negatedIf(negated, `${operator === 'rlike' ? 'RLIKE' : operator}(${input}, ${pattern})`);
    });
    return balancedText(matches, quantifier === 'all' ? 'AND' : 'OR');
  }

  *#case({ subject, branches, otherwise }: CaseSyntax): Steps<string> {
    const written = subject ? yield* this.text(subject) : '';
    const compared = subject && written.length <= LONGEST_REPEATED_TEXT ? written : undefined;
    const whens: string[] = [];
    for (const { when, result } of branches) {
      const test = yield* this.text(when);
      whens.push(` WHEN ${compared === undefined ? test : `(${compared} = ${test})`} THEN ${yield* this.text(result)}`);
      yield;
    }
    const head = subject && compared === undefined ? `CASE ${written}` : 'CASE';
    return `${head}${whens.join('')}${otherwise ? ` ELSE ${yield* this.text(otherwise)}` : ''} END`;
  }

  *#call(call: CallSyntax): Steps<string> {
    const result = call.over && this.#environment.context.bound.get(call);
    if (result?.kind === 'column') return result.name;
    const name = nameKey(call.name.text);
    const countsRows = name === 'count' && !call.distinct && call.args.length === 1 && call.args[0].kind === 'star';
    const args = countsRows ? ['1'] : yield* this.#arguments(call.args);
    if (name === 'struct') return `struct(${args.join(', ')})`;
    if (!aggregateFunction(name)) return callColumnName(call.name.text, args);
    const order =
      call.withinGroup && (yield* mapEachInSteps(call.withinGroup, (item) => this.#sortItem(name, item))).join(', ');
    return [
      `${shownName(name, order !== undefined)}(${call.distinct ? 'DISTINCT ' : ''}${shownArguments(name, args).join(', ')})`,
      ...(order === undefined ? [] : [`WITHIN GROUP (ORDER BY ${order})`]),
      ...(call.filter ? [`FILTER (WHERE ${yield* this.text(call.filter)})`] : []),
    ].join(' ');
  }

  *#sortItem(aggregate: string, item: SortItem): Steps<string> {
    const key = yield* this.text(item.expression);
    if (aggregate === 'listagg' || aggregate === 'string_agg') return `${key} ${directionText(item)}`;
    // Spark shows the direction of `mode` reversed.
    return item.descending === (aggregate === 'mode') ? key : `${key} DESC`;
  }
}

function shownName(aggregate: string, isOrdered: boolean): string {
  if (aggregate === 'string_agg' && isOrdered) return 'listagg';
  return aggregate === 'array_agg' ? 'collect_list' : aggregate;
}

/** Spark's names show some aggregates' default arguments, and hide the options of others. */
function shownArguments(aggregate: string, args: readonly string[]): readonly string[] {
  switch (aggregate) {
    case 'first':
    case 'first_value':
    case 'last':
    case 'last_value':
    case 'any_value':
    case 'approx_count_distinct':
      return args.slice(0, 1);
    case 'listagg':
    case 'string_agg':
      return [...args, 'NULL'].slice(0, 2);
    case 'percentile':
      return [...args, '1'].slice(0, 3);
    case 'percentile_approx':
    case 'approx_percentile':
      return [...args, '10000'].slice(0, 3);
    default:
      return args;
  }
}

export function directionText({ descending, nullsFirst }: SortItem): string {
  return `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

/** Java prints a decimal with an exponent once six zeros follow the point. */
function decimalText(plain: string): string {
  const [, sign, zeros, first, others] = /^(-?)0\.(0{6,})(\d)(\d*)$/.exec(plain) ?? [];
  return zeros ? `${sign}${first}${others && `.${others}`}E-${zeros.length + 1}` : plain;
}

function negatedIf(negated: boolean, text: string): string {
  return negated ? `(NOT ${text})` : text;
}

function balancedText(terms: readonly string[], operator: string): string {
  if (terms.length === 1) return terms[0];
  const middle = Math.ceil(terms.length / 2);
  return `(${balancedText(terms.slice(0, middle), operator)} ${operator} ${balancedText(terms.slice(middle), operator)})`;
}
