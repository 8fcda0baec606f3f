import { canCast } from '../casts/cast-rules.ts';
import { commonType, sameShape } from '../coercion/common-type.ts';
import { alignedPair, alignedWith, checkAligned } from '../coercion/field-order.ts';
import { implicitCast, unify, unifyInSteps } from '../coercion/implicit.ts';
import { listTypes, sqlTypeName, typeMismatch } from '../coercion/mismatch.ts';
import { rescale } from '../decimal/decimal.ts';
import { operandDecimalType } from '../decimal/types.ts';
import { CoppiceError } from '../errors/coppice-error.ts';
import { suggestName } from '../errors/suggest.ts';
import { atOnce, mapInSteps, repeatInSteps, type Steps } from '../memory/steps.ts';
import {
  arrayType,
  BIGINT,
  BOOLEAN,
  type DataType,
  isIntegral,
  isNested,
  isOrderable,
  nameKey,
  sameType,
} from '../types/data-type.ts';
import { and, cast, compare, inList, isNull, literal, MIRRORED } from './build.ts';
import type { Branch, Case, Cast, ComparisonOperator, Expr } from './expr.ts';

// Builders that check types, and add the casts that Spark's ANSI mode would.

export function resolveCast(given: Expr, type: DataType, mode: Cast['mode'] = 'ansi'): Expr {
  const input = alignedWith(given, type);
  // Beside a decimal, `CAST(5 AS INT)` counts as ten digits where `5` counts as one, so it must not vanish.
  if (input.kind === 'literal' && isIntegral(input.type) && sameType(input.type, type))
    return { kind: 'cast', type, input, mode };
  // An object that is cast has the order of its new type.
  if (input.kind === 'literal' && isNested(type) && sameType(input.type, type)) return literal(input.value, type);
  if (canCast(input.type, type, mode)) return cast(input, type, mode);
  const message = `${sqlTypeName(input.type)} cannot be cast to ${sqlTypeName(type)}.`;
  throw typeMismatch(
    'CAST_WITHOUT_SUGGESTION',
    message,
    'Use a function that converts between them, or cast to STRING first.',
  );
}

export function resolveBoolean(input: Expr): Expr {
  const condition = implicitCast(input, BOOLEAN);
  if (condition) return condition;
  throw notBoolean(input);
}

function notBoolean(input: Expr): CoppiceError {
  return typeMismatch(
    'UNEXPECTED_INPUT_TYPE',
    `A condition must be BOOLEAN, but this is ${sqlTypeName(input.type)}.`,
    'Compare it with something.',
  );
}

export function resolveComparison(op: ComparisonOperator, first: Expr, second: Expr): Expr {
  const [left, right] = alignedPair(first, second);
  const rounded = [roundedBound(op, left, right), roundedBound(MIRRORED[op], right, left)];
  if (rounded[0]) return compare(op, cast(left, BIGINT), rounded[0]);
  if (rounded[1]) return compare(op, rounded[1], cast(right, BIGINT));

  const besideDecimal = left.type.kind === 'decimal' || right.type.kind === 'decimal';
  const types = [left, right].map((side) => (besideDecimal && operandDecimalType(side)) || side.type);
  const type = sameShape(left.type, right.type) ? left.type : commonType(types);
  if (!type) throw typeMismatch('BINARY_OP_DIFF_TYPES', `${listTypes([left, right])} cannot be compared.`);
  checkOrderable(type);
  return compare(op, cast(left, type), cast(right, type));
}

/** `n > 4.5` is `n > 4` for an integer, and then needs no decimal arithmetic. */
function roundedBound(op: ComparisonOperator, integer: Expr, bound: Expr): Expr | undefined {
  if (op === '=' || op === '<=>' || !isIntegral(integer.type) || bound.kind !== 'literal') return undefined;
  if (bound.type.kind !== 'decimal' || typeof bound.value !== 'bigint') return undefined;
  const whole = rescale(bound.value, bound.type.scale, 0, op === '>' || op === '<=' ? 'floor' : 'ceiling');
  return BigInt.asIntN(64, whole) === whole ? literal(whole, BIGINT) : undefined;
}

export function checkOrderable(type: DataType): void {
  if (isOrderable(type)) return;
  throw typeMismatch(
    'INVALID_ORDERING_TYPE',
    `Values of ${sqlTypeName(type)} cannot be compared.`,
    'Compare their entries instead.',
  );
}

export function* resolveIn(given: Expr, list: readonly Expr[]): Steps<Expr> {
  // The input stays, since an aggregate in it makes its query one.
  if (list.length === 0) return and(literal(false, BOOLEAN), isNull(given));
  const [input, first] = alignedPair(given, list[0]);
  const renamed = yield* mapInSteps(list, (item) => {
    // Objects agree with the first even where the input has other names.
    const aligned = alignedWith(alignedWith(item, first.type), input.type);
    checkAligned(input.type, aligned.type);
    // Rows are compared by position, whatever their fields are called.
    return cast(aligned, withFieldNames(aligned.type, input.type));
  });
  const hint = hintForArray(input.type, first.type);
  // A spread or a rest element would go through a long list item by item. So does `concat`, once Arrow is loaded.
  const unified = yield* unifyInSteps(renamed.toSpliced(0, 0, input), 'The values of IN', hint);
  checkOrderable(unified[0].type);
  return inList(unified[0], yield* mapInSteps(unified.slice(1), withoutLiteralSpan));
}

/** A literal's position only serves a cast around it, and would double what a long list holds and sends to workers. */
function withoutLiteralSpan(item: Expr): Expr {
  return item.kind === 'literal' ? literal(item.value, item.type) : item;
}

function hintForArray(input: DataType, item: DataType): string | undefined {
  if (input.kind === 'array' || item.kind !== 'array') return undefined;
  if (input.kind !== 'struct' || item.element.kind === 'struct')
    return 'An array is one value. Pass a flat list with sql.list(values) in the sql tag, or write array_contains(array, value).';
  const row = input.fields.map(({ name }) => `${name}: ...`).join(', ');
  return `An array is not a row. Make each item of the list an object, such as { ${row} }.`;
}

function withFieldNames(type: DataType, model: DataType): DataType {
  if (type.kind !== 'struct' || model.kind !== 'struct' || type.fields.length !== model.fields.length) return type;
  return { ...type, fields: type.fields.map((field, i) => ({ ...field, name: model.fields[i].name })) };
}

export function resolveCase(
  branches: readonly Branch[],
  otherwise: Expr | undefined,
  spelling: Case['spelling'],
): Expr {
  return atOnce(resolveCaseInSteps(branches, otherwise, spelling));
}

export function* resolveCaseInSteps(
  branches: readonly Branch[],
  otherwise: Expr | undefined,
  spelling: Case['spelling'],
): Steps<Expr> {
  const given = branches.map((branch) => branch.result);
  if (otherwise) given.push(otherwise);
  const results = yield* unifyInSteps(given, `The results of ${spelling.toUpperCase()}`);
  const resolved: Branch[] = [];
  yield* repeatInSteps(branches.length, (i) =>
    resolved.push({ when: branchCondition(branches[i].when), result: results[i] }),
  );
  return { kind: 'case', type: results[0].type, spelling, branches: resolved, otherwise: results.at(branches.length) };
}

/** Unlike AND and OR, a branch does not read text as a BOOLEAN. */
function branchCondition(when: Expr): Expr {
  if (when.type.kind === 'string') throw notBoolean(when);
  return resolveBoolean(when);
}

export function resolveCoalesce(candidates: readonly Expr[]): Expr {
  const args = unify(candidates, 'The arguments of coalesce');
  return { kind: 'coalesce', type: args[0].type, args };
}

/** A field of a struct, or of each struct in an array. */
export function resolveStructField(input: Expr, name: string): Expr {
  const struct = input.type.kind === 'array' ? input.type.element : input.type;
  if (struct.kind !== 'struct') {
    const message = `"${name}" cannot be taken from a value of ${sqlTypeName(input.type)}.`;
    throw new CoppiceError({
      code: 'INVALID_EXTRACT_BASE_FIELD_TYPE',
      message,
      hint: 'Only structs, arrays and maps have parts.',
    });
  }
  const names = struct.fields.map((field) => field.name);
  const [index, ...others] = names.flatMap((each, i) => (nameKey(each) === nameKey(name) ? [i] : []));
  if (index === undefined) {
    throw new CoppiceError({
      code: 'FIELD_NOT_FOUND',
      message: `There is no field named "${name}".`,
      hint: suggestName(name, names, 'Fields here'),
    });
  }
  if (others.length > 0) {
    throw new CoppiceError({
      code: 'AMBIGUOUS_REFERENCE_TO_FIELDS',
      message: `Several fields are named "${name}".`,
      hint: 'Rename them with a CAST.',
    });
  }
  const { type } = struct.fields[index];
  return {
    kind: 'field',
    type: input.type.kind === 'array' ? arrayType(type) : type,
    input,
    index,
    name: names[index],
  };
}
