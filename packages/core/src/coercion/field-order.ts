import { literal } from '../expressions/build.ts';
import type { Expr } from '../expressions/expr.ts';
import { arrayType, type DataType, isNested, mapType, nameKey, type StructType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { sqlTypeName, typeMismatch } from './mismatch.ts';

// SQL matches the fields of structs by position, but the order of a JavaScript object's keys means nothing.

/** The type of a parameter, with each struct in it marked as that of an object. */
export function asUnordered(type: DataType): DataType {
  if (type.kind === 'array') return arrayType(asUnordered(type.element));
  if (type.kind === 'map') return mapType(asUnordered(type.key), asUnordered(type.value));
  if (type.kind !== 'struct') return type;
  const fields = type.fields.map(({ name, type }) => ({ name, type: asUnordered(type) }));
  return { kind: 'struct', fields, isUnordered: true };
}

/** The expression with its objects' fields where `model` has them. Only a parameter itself can be rearranged. */
export function alignedWith(expr: Expr, model: DataType): Expr {
  const change = rearrangement(expr.type, model);
  if (change === undefined) return expr;
  if (expr.kind !== 'literal') throw misplacedFields(expr.type, model);
  return literal(change.apply(expr.value), change.type);
}

/** The same for two values that meet, either of which may be the parameter. */
export function alignedPair(left: Expr, right: Expr): [Expr, Expr] {
  const second = right.kind === 'literal' ? alignedWith(right, left.type) : right;
  const first = alignedWith(left, second.type);
  checkAligned(first.type, second.type);
  return [first, second];
}

/** Fails where matching by position would pair an object's field with another than its namesake. */
export function checkAligned(a: DataType, b: DataType): void {
  if (rearrangement(a, b)) throw misplacedFields(a, b);
  if (rearrangement(b, a)) throw misplacedFields(b, a);
}

interface Rearrangement {
  readonly type: DataType;
  readonly apply: (value: Value) => Value;
}

/** Undefined if everything is in its place. */
function rearrangement(type: DataType, model: DataType): Rearrangement | undefined {
  if (type === model || !isNested(type)) return undefined;
  if (type.kind === 'struct' && model.kind === 'struct') return ofStruct(type, model);
  if (type.kind === 'array' && model.kind === 'array') {
    const element = rearrangement(type.element, model.element);
    return element && ofParts(arrayType(element.type), (elements) => elements.map(element.apply));
  }
  if (type.kind !== 'map' || model.kind !== 'map') return undefined;
  const [key, value] = [rearrangement(type.key, model.key), rearrangement(type.value, model.value)];
  if (!key && !value) return undefined;
  const result = mapType(key?.type ?? type.key, value?.type ?? type.value);
  const entry = ofParts(result, ([k, v]) => [key ? key.apply(k) : k, value ? value.apply(v) : v]);
  return ofParts(result, (entries) => entries.map(entry.apply));
}

function ofStruct(type: StructType, model: StructType): Rearrangement | undefined {
  if (type.fields.length !== model.fields.length) return undefined;
  const sources = sourcesOf(type, model);
  const inner = sources.map((from, i) => rearrangement(type.fields[from].type, model.fields[i].type));
  if (sources.every((from, i) => from === i && !inner[i])) return undefined;
  const fields = sources.map((from, i) => ({ ...type.fields[from], type: inner[i]?.type ?? type.fields[from].type }));
  return ofParts({ ...type, fields }, (values) =>
    sources.map((from, i) => (inner[i] ? inner[i].apply(values[from]) : values[from])),
  );
}

/** For each field of `model`, which of the struct's goes there. */
function sourcesOf(type: StructType, model: StructType): number[] {
  const inPlace = model.fields.map((_, i) => i);
  if (!type.isUnordered) return inPlace;
  const exact = new Map(type.fields.map(({ name }, i) => [name, i]));
  const folded = new Map(type.fields.map(({ name }, i) => [nameKey(name), i]));
  const sources = model.fields.map(({ name }, i) => exact.get(name) ?? folded.get(nameKey(name)) ?? i);
  if (new Set(sources).size === sources.length) return sources;
  throw misplacedFields(type, model);
}

function ofParts(type: DataType, change: (parts: readonly Value[]) => Value): Rearrangement {
  return { type, apply: (value) => (Array.isArray(value) ? change(value) : value) };
}

function misplacedFields(type: DataType, model: DataType): Error {
  return typeMismatch(
    'OBJECT_FIELD_ORDER',
    `An object among the parameters gives ${sqlTypeName(type)}, whose fields are in other places in ${sqlTypeName(model)}.`,
    'Compare the parameter itself with a struct of the same names, or write its keys in the same order.',
  );
}
