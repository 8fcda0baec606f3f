import { type ColumnRef, CoppiceError, nameKey, type Span, suggestName } from '@coppice/core';
import type { Identifier, NameSyntax } from '@coppice/sql';
import type { JoinHint, Plan } from '../logical/plan.ts';

/** A name by which a query can refer to a column. One column may have several. */
export interface Binding {
  readonly column: ColumnRef;
  /** In the case in which the query last wrote it, which the result shows. */
  readonly name: string;
  /** The table's name or alias. A reference may give any suffix of it. */
  readonly qualifier: readonly string[];
  /** The DataFrames that the column has come through, of those that a name asks for. */
  readonly origins?: readonly Origin[];
}

export interface Origin {
  readonly label: number;
  /** Of all the columns of that DataFrame. */
  readonly names: readonly string[];
  /** Among them. Absent if the DataFrame's star means another copy of this column. */
  readonly position?: number;
}

type Reference = Pick<NameSyntax, 'parts' | 'label' | 'span'>;

export interface Match {
  readonly binding: Binding;
  readonly scope: Scope;
  /** The part of the reference that named the column, and those after it. */
  readonly written: Identifier;
  readonly fields: readonly Identifier[];
}

/** A plan, and the names of its columns. */
export interface Source {
  readonly plan: Plan;
  readonly scope: Scope;
  /** For the next join that takes this as a side. */
  readonly hint?: JoinHint;
}

export type ScopeKind = 'columns' | 'lateral' | 'lambda';

/** What a SELECT without FROM reads. */
export function oneRow(): Source {
  return { plan: { kind: 'local', columns: [], rows: [[]] }, scope: new Scope() };
}

export function unqualified(column: ColumnRef): Binding {
  return { column, name: column.name, qualifier: [] };
}

/** Names of equal rank, among which a reference must be unambiguous. A clause sees a list of scopes, nearest first. */
export class Scope {
  readonly kind: ScopeKind;
  /** The keys that USING merged away. Only a qualified name reaches them, and only if no other column has it. */
  readonly hidden: readonly Binding[];
  readonly #bindings: Binding[] = [];
  readonly #byName = new Map<string, Binding[]>();
  readonly #ids = new Set<number>();

  constructor(bindings: readonly Binding[] = [], kind: ScopeKind = 'columns', hidden: readonly Binding[] = []) {
    this.kind = kind;
    this.hidden = hidden;
    for (const binding of bindings) this.add(binding);
    for (const { column } of hidden) this.#ids.add(column.id);
  }

  static beside(left: Scope, right: Scope): Scope {
    return new Scope([...left.bindings, ...right.bindings], 'columns', [...left.hidden, ...right.hidden]);
  }

  /** The same names above an outer join, which can make any of the columns NULL. */
  padded(): Scope {
    return this.map((binding) => ({ ...binding, column: { ...binding.column, nullable: true } }));
  }

  map(change: (binding: Binding) => Binding): Scope {
    return new Scope(this.#bindings.map(change), this.kind, this.hidden.map(change));
  }

  /** In the order of `*`. */
  get bindings(): readonly Binding[] {
    return this.#bindings;
  }

  add(binding: Binding): void {
    this.#bindings.push(binding);
    this.#ids.add(binding.column.id);
    const namesakes = this.#byName.get(nameKey(binding.name));
    if (namesakes) namesakes.push(binding);
    else this.#byName.set(nameKey(binding.name), [binding]);
  }

  holds(column: ColumnRef): boolean {
    return this.#ids.has(column.id);
  }

  qualifiedBy(qualifier: readonly Identifier[]): Binding[] {
    const candidates = qualifier.length > 0 ? [...this.hidden, ...this.#bindings] : this.#bindings;
    return candidates.filter((binding) => hasQualifier(binding, qualifier));
  }

  /** The columns of a DataFrame, in its own order. None may have been dropped or replaced since. */
  labelled(label: number, span: Span): Binding[] {
    const copies: Binding[][] = [];
    let names: readonly string[] = [];
    for (const binding of [...this.#bindings, ...this.hidden]) {
      const origin = originOf(binding, label);
      if (origin?.position === undefined) continue;
      names = origin.names;
      copies[origin.position] ??= [];
      copies[origin.position].push(binding);
    }
    if (names.length === 0) throw notFromFrame('*', span);
    return names.map((name, position) => {
      if (!copies[position]) throw notFromFrame(name, span);
      return { ...this.#only(copies[position], name, span), name };
    });
  }

  named(name: string): readonly Binding[] {
    return this.#byName.get(nameKey(name)) ?? [];
  }

  /** Reads `a.b` as column `b` of table `a` if it can, and otherwise as field `b` of column `a`. */
  find({ parts, label, span }: Reference): Match | undefined {
    for (let position = parts.length - 1; position >= 0; position--) {
      const written = parts[position];
      const fits = (binding: Binding): boolean =>
        hasLabel(binding, label) && hasQualifier(binding, parts.slice(0, position));
      let found = this.named(written.text).filter(fits);
      if (found.length === 0 && (position > 0 || label !== undefined))
        found = this.hidden.filter((binding) => nameKey(binding.name) === nameKey(written.text) && fits(binding));
      if (found.length === 0) continue;
      const binding = this.#only(found, written.text, span);
      return { binding, scope: this, written, fields: parts.slice(position + 1) };
    }
    return undefined;
  }

  #only(found: readonly Binding[], text: string, span: Span): Binding {
    if (found.every(({ column }) => column.id === found[0].column.id)) return found[0];
    const choices = [...new Set(found.map(qualifiedName))];
    throw new CoppiceError({
      code: this.kind === 'lateral' ? 'AMBIGUOUS_LATERAL_COLUMN_ALIAS' : 'AMBIGUOUS_REFERENCE',
      message: `"${text}" could be any of ${found.length} columns.`,
      span,
      hint: choices.length === found.length ? `Write one of: ${choices.join(', ')}.` : 'Give them different aliases.',
    });
  }
}

function originOf({ origins }: Binding, label: number): Origin | undefined {
  return origins?.findLast((origin) => origin.label === label);
}

function hasLabel(binding: Binding, label: number | undefined): boolean {
  return label === undefined || originOf(binding, label) !== undefined;
}

function hasQualifier({ qualifier }: Binding, written: readonly Identifier[]): boolean {
  const skipped = qualifier.length - written.length;
  return skipped >= 0 && written.every((part, i) => nameKey(part.text) === nameKey(qualifier[skipped + i]));
}

function qualifiedName({ qualifier, name }: Binding): string {
  return [...qualifier.slice(-1), name].join('.');
}

export function dotted(parts: readonly Identifier[]): string {
  return parts.map((part) => part.text).join('.');
}

export function findName(name: Reference, scopes: readonly Scope[]): Match | undefined {
  for (const scope of scopes) {
    const match = scope.find(name);
    if (match) return match;
  }
  return undefined;
}

function notFromFrame(name: string, span: Span): CoppiceError {
  return new CoppiceError({
    code: 'CANNOT_RESOLVE_DATAFRAME_COLUMN',
    message: `No column "${name}" here comes from the DataFrame whose col() was called.`,
    span,
    hint: 'Use a DataFrame that this one was made from, or the function col(), which goes by name alone.',
  });
}

export function unresolvedColumn({ parts, label, span }: Reference, scopes: readonly Scope[]): CoppiceError {
  const all = scopes.flatMap((scope) => scope.bindings);
  const bindings = all.filter((binding) => hasLabel(binding, label));
  const isElsewhere = bindings.length === 0 || all.some(({ name }) => nameKey(name) === nameKey(dotted(parts)));
  if (label !== undefined && isElsewhere) return notFromFrame(dotted(parts), span);
  const names = new Set(bindings.map((binding) => (parts.length > 1 ? qualifiedName(binding) : binding.name)));
  return new CoppiceError({
    code: `UNRESOLVED_COLUMN.${names.size > 0 ? 'WITH' : 'WITHOUT'}_SUGGESTION`,
    message: `There is no column named "${dotted(parts)}".`,
    span,
    hint:
      names.size > 0
        ? suggestName(dotted(parts), [...names], 'Columns here')
        : 'No table is in scope here. Name one with FROM, or put a string in single quotes.',
  });
}
