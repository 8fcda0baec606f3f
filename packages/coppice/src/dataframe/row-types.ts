import type { SqlValue } from '../values/convert.ts';
import type { Col } from './columns/col.ts';

// How the type of a row follows a DataFrame's steps. What cannot be followed is a `SqlValue`.

/** The type of a column that is only named so far. The DataFrame that it is used on decides it. */
export interface TypeOf<Name extends string> {
  readonly typeOfColumn: Name;
}

/** One of the row's names, or one with a qualifier, a field or backquotes, which is checked when it runs. */
export type NameIn<R> = (keyof R & string) | `${string}.${string}` | `\`${string}\``;

export type Item<R> = NameIn<R> | '*' | Col;

type LastPart<Name extends string> = Name extends `${string}\`${string}` | `${string}*`
  ? string
  : Name extends `${string}.${infer Rest}`
    ? LastPart<Rest>
    : Name;

export type ColumnNamed<Name extends string, T = TypeOf<Name>> = Col<T, LastPart<Name>>;

export type PropertyOf<R, Name> = Name extends keyof R ? R[Name] : SqlValue;

export type Resolved<R, T> = unknown extends T ? SqlValue : T extends TypeOf<infer Name> ? PropertyOf<R, Name> : T;

type NameOf<I> = I extends string ? LastPart<I> : I extends Col<unknown, infer Name> ? Name : never;

type ValueOf<R, I> = I extends Col<infer T> ? Resolved<R, T> : PropertyOf<R, I>;

/** Shows an intersection as the one object that it is. */
export type Flat<T> = { [Key in keyof T]: T[Key] } & {};

type Listed<R, I extends string | Col> = {
  [Each in I as NameOf<Each>]: string extends NameOf<Each> ? SqlValue : ValueOf<R, Each>;
};

export type Selected<R, I extends string | Col> = Flat<('*' extends I ? R : unknown) & Listed<R, Exclude<I, '*'>>>;

export type Without<R, Name> = { [Key in keyof R as Key extends Name ? never : Key]: R[Key] };

/** A name that is not known until the program runs could be any column, and untyped rows stay so. */
export type With<R, Name extends string, T> = string extends Name | keyof R
  ? Record<string, SqlValue>
  : Flat<Without<R, Name> & Record<Name, T>>;

/** The new names that another entry renames again, if it comes later. */
type RenamedAgain<Names> = {
  [Key in keyof Names]-?: Lowercase<Names[Key] & string> & Lowercase<Exclude<keyof Names, Key> & string>;
}[keyof Names];

/** Renames apply in order, which a type does not know. Where it matters, as in a swap, only the other columns are typed. */
export type Renamed<R, Names> = string extends keyof R | keyof Names | Names[keyof Names]
  ? Record<string, SqlValue>
  : [RenamedAgain<Names>] extends [never]
    ? { [Key in keyof R as Key extends keyof Names ? Names[Key] & string : Key]: R[Key] }
    : Flat<Without<R, keyof Names | Names[keyof Names]> & Record<string, SqlValue>>;

/** The values may have been widened to a type that none of their columns had. */
export type Unpivoted<R, Id extends string | Col, Name extends string, Value extends string> = With<
  With<Selected<R, Id>, Name, string>,
  Value,
  SqlValue
>;

export type Nullable<R> = { [Key in keyof R]: R[Key] | null };

export type United<A, B> = {
  [Key in keyof A | keyof B]: (Key extends keyof A ? A[Key] : null) | (Key extends keyof B ? B[Key] : null);
};

type Spelled<Side extends string> = Side | `${Side}outer` | `${Side}_outer`;
type LeftOnly = `${'' | 'left' | 'left_'}${'semi' | 'anti'}`;
type Full = 'outer' | Spelled<'full'>;

export type JoinType = 'inner' | 'cross' | Spelled<'left'> | Spelled<'right'> | Full | LeftOnly;

export type Joined<Left, Right, How extends JoinType> = How extends LeftOnly
  ? Left
  : Flat<
      (How extends Spelled<'right'> | Full ? Nullable<Left> : Left) &
        Without<How extends Spelled<'left'> | Full ? Nullable<Right> : Right, keyof Left>
    >;

/** An object as it comes back from a table: every property is there, and NULL if it was missing. */
export type Stored<T> = {
  -readonly [Key in keyof T]-?: Exclude<T[Key], undefined> | (undefined extends T[Key] ? null : never);
};

interface CastValues {
  boolean: boolean;
  string: string;
  tinyint: number;
  smallint: number;
  int: number;
  integer: number;
  float: number;
  double: number;
  bigint: bigint;
  long: bigint;
  date: string;
  timestamp: Date;
  timestamp_ntz: Date;
  binary: Uint8Array;
}

export type CastValue<Type extends string> =
  (Lowercase<Type> extends `decimal${string}` ? string : PropertyOf<CastValues, Lowercase<Type>>) | null;
