import { type Call, type ColumnRef, definitionOf, type Expr, type SortKey, unsupported } from '@coppice/core';
import { Parameters } from './parameters.ts';
import { cannotRunRemotely } from './refusal.ts';
import { quoted, typeText } from './spelling.ts';

/** Spark's functions for those of ours that are named or spelled otherwise. */
const SPARK_NAMES: ReadonlyMap<string, string> = new Map([
  ['try_time+interval', 'try_add'],
  ['try_interval+interval', 'try_add'],
  ['try_interval-interval', 'try_subtract'],
  ['try_interval*number', 'try_multiply'],
  ['try_interval/number', 'try_divide'],
  // ESCAPE takes no parameter.
  ['like', 'like'],
  ['ilike', 'ilike'],
]);

/** A run of one of these needs no parentheses, which Spark's parser takes only so deep. */
const CHAINING = ['+', '-', '*'];
const UNIT_FIRST = ['timestampadd', 'timestampdiff'];
const LONGEST_NAME = 30;

/** Writes resolved expressions as Spark SQL. Their casts are all explicit, so Spark gives them the same types. */
export class ExpressionWriter {
  readonly parameters: Parameters = new Parameters();
  readonly #names = new Map<number, string>();

  /** Unique in the statement, so that no name needs a qualifier. The rest of it is for whoever reads Spark's plan. */
  name({ id, name }: ColumnRef): string {
    const known = this.#names.get(id) ?? `${/^[a-z]\w*/i.exec(name.slice(0, LONGEST_NAME))?.[0] ?? 'c'}_${id}`;
    this.#names.set(id, known);
    return known;
  }

  list(exprs: readonly Expr[]): string {
    return exprs.map((expr) => this.text(expr)).join(', ');
  }

  order(keys: readonly SortKey[]): string {
    const text = ({ expr, descending, nullsFirst }: SortKey): string =>
      `${this.text(expr)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return keys.map(text).join(', ');
  }

  /** It can be the operand of anything. */
  text(expr: Expr): string {
    switch (expr.kind) {
      case 'literal':
        return this.parameters.textOf(expr.value, expr.type);
      case 'column':
        return this.name(expr);
      case 'field':
        return `${this.text(expr.input)}.${quoted(expr.name)}`;
      case 'cast':
        return `${expr.mode === 'try' ? 'TRY_CAST' : 'CAST'}(${this.text(expr.input)} AS ${typeText(expr.type)})`;
      case 'call':
        return this.#call(expr);
      case 'lambda': {
        const params = this.list(expr.params);
        return `${expr.params.length > 1 ? `(${params})` : params} -> ${this.text(expr.body)}`;
      }
      case 'compare':
        return `(${this.text(expr.left)} ${expr.op} ${this.text(expr.right)})`;
      case 'and':
      case 'or':
        return `(${this.#terms(expr, expr.kind).join(` ${expr.kind.toUpperCase()} `)})`;
      case 'not':
        return `(NOT ${this.text(expr.input)})`;
      case 'isNull':
      case 'isNotNull':
        return `${expr.kind.toLowerCase()}(${this.text(expr.input)})`;
      case 'in':
        return expr.list.length === 0 ? 'false' : `(${this.text(expr.input)} IN (${this.list(expr.list)}))`;
      case 'case': {
        const { branches, otherwise, spelling } = expr;
        if (spelling === 'if' && otherwise)
          return `if(${this.list([branches[0].when, branches[0].result, otherwise])})`;
        const arms = branches.map(({ when, result }) => `WHEN ${this.text(when)} THEN ${this.text(result)}`);
        return `(CASE ${arms.join(' ')}${otherwise ? ` ELSE ${this.text(otherwise)}` : ''} END)`;
      }
      case 'coalesce':
        return `coalesce(${this.list(expr.args)})`;
    }
  }

  /** Spark's parser takes a long chain better than deep parentheses. */
  #terms(expr: Expr, kind: 'and' | 'or'): string[] {
    return expr.kind === kind ? [...this.#terms(expr.left, kind), ...this.#terms(expr.right, kind)] : [this.text(expr)];
  }

  #call(call: Call): string {
    const { name, args, span } = call;
    if (call.definition) {
      const hint = 'Write it in SQL, or apply it to the rows that come back.';
      throw cannotRunRemotely(`The JavaScript function "${name}"`, hint, span);
    }
    if (name === 'make_interval') throw unsupported('make_interval as a value of its own', span);
    const [first, ...others] = args;
    if (UNIT_FIRST.includes(name)) {
      const word = first.kind === 'literal' && /^[a-z]+$/i.exec(String(first.value))?.[0];
      if (!word) throw cannotRunRemotely(`${name} with such a unit`, 'Write the unit as a word, such as DAY.', span);
      return `${name}(${word}, ${this.list(others)})`;
    }
    const { sqlText } = definitionOf(call);
    if (sqlText && !SPARK_NAMES.has(name)) {
      const texts = args.map((arg) => this.text(arg));
      const continues = CHAINING.includes(name) && first.kind === 'call' && first.name === name;
      return sqlText(continues ? [texts[0].slice(1, -1), texts[1]] : texts);
    }
    return `${SPARK_NAMES.get(name) ?? name}(${this.list(args)})`;
  }
}
