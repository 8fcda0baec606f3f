import { arrayType, childrenOf, type DataType, type Expr, mapType, structType } from '@coppice/core';
import { containerOf } from '../../logical/access.ts';

/** One use of a column. The path names struct fields, and passes through arrays and map values without a word. */
export interface Use {
  readonly path: readonly string[];
  /** Only whether it is NULL matters, which any field below it shows. */
  readonly nullTest: boolean;
}

export const WHOLE: Use = { path: [], nullTest: false };
/** Any field also shows how many elements an array has. */
export const SHAPE: Use = { path: [], nullTest: true };

/** The parts of each column that a plan reads. */
export class FieldUsage {
  readonly #uses = new Map<number, Map<string, Use>>();

  usesOf(columnId: number): Use[] {
    return [...(this.#uses.get(columnId)?.values() ?? [])];
  }

  /** Records what must be read for this use of the expression's value. */
  add(expr: Expr, use: Use): void {
    const container = expr.kind === 'call' ? containerOf(expr) : undefined;
    if (expr.kind === 'column') {
      const uses = this.#uses.get(expr.id) ?? new Map<string, Use>();
      this.#uses.set(expr.id, uses.set(JSON.stringify(use), use));
    } else if (expr.kind === 'field') {
      this.add(expr.input, { ...use, path: [expr.name, ...use.path] });
    } else if (expr.kind === 'isNull' || expr.kind === 'isNotNull') {
      this.add(expr.input, SHAPE);
    } else {
      for (const child of childrenOf(expr)) this.add(child, child === container ? use : WHOLE);
    }
  }
}

/** The type with only the fields that the uses reach. */
export function narrowedType(type: DataType, uses: readonly Use[]): DataType {
  const deeper = uses.filter(({ path }) => path.length > 0);
  const isReadBelow = deeper.some(({ nullTest }) => !nullTest);
  const isWhole = uses.some(({ path, nullTest }) => path.length === 0 && !(nullTest && isReadBelow));
  if (isWhole || deeper.length === 0) return type;
  if (type.kind === 'array') return arrayType(narrowedType(type.element, deeper));
  if (type.kind === 'map') return mapType(type.key, narrowedType(type.value, deeper));
  if (type.kind !== 'struct') return type;
  return structType(
    type.fields.flatMap(({ name, type: fieldType }) => {
      const below = deeper.filter(({ path }) => path[0] === name).map((use) => ({ ...use, path: use.path.slice(1) }));
      return below.length === 0 ? [] : [{ name, type: narrowedType(fieldType, below) }];
    }),
  );
}
