import type { FrameBound, WindowSpec as WindowSyntax } from '@coppice/sql';
import { invalidArgument } from '../../api/arguments.ts';
import { BUILT } from '../plans/syntax.ts';
import { type Col, namedColumn, type SortKey, sortItem } from './col.ts';

/** The rows that a window function sees. Each method gives a new one. */
export class WindowSpec {
  readonly unboundedPreceding: number = -Infinity;
  readonly currentRow: number = 0;
  readonly unboundedFollowing: number = Infinity;
  /** @internal */
  readonly syntax: WindowSyntax;

  /** @internal */
  constructor(syntax: WindowSyntax) {
    this.syntax = syntax;
  }

  partitionBy(...columns: readonly (string | Col)[]): WindowSpec {
    return new WindowSpec({ ...this.syntax, partitionBy: columns.map(namedColumn) });
  }

  orderBy(...keys: readonly SortKey[]): WindowSpec {
    return new WindowSpec({ ...this.syntax, orderBy: keys.map(sortItem) });
  }

  /** Both ends count rows from the current one, and those before it are negative. */
  rowsBetween(start: number, end: number): WindowSpec {
    return new WindowSpec({ ...this.syntax, frame: frameOf('rows', start, end) });
  }

  /** Both ends are distances from the current row's key. */
  rangeBetween(start: number, end: number): WindowSpec {
    return new WindowSpec({ ...this.syntax, frame: frameOf('range', start, end) });
  }
}

/** The window of all rows, from which the others are made. */
export const Window: WindowSpec = new WindowSpec({ kind: 'window', partitionBy: [], orderBy: [], span: BUILT });

/**
 * PySpark takes `sys.maxsize` and beyond for no bound. No partition has 2^53 rows,
 * whereas BIGINT keys can lie that far apart, so there it stays a distance.
 */
const UNBOUNDED_FROM = { rows: Number.MAX_SAFE_INTEGER, range: 2 ** 63 } as const;

function frameOf(unit: keyof typeof UNBOUNDED_FROM, start: number, end: number): WindowSyntax['frame'] {
  return { unit, start: boundAt(start, UNBOUNDED_FROM[unit]), end: boundAt(end, UNBOUNDED_FROM[unit]) };
}

function boundAt(distance: number, unboundedFrom: number): FrameBound {
  if (typeof distance !== 'number' || Number.isNaN(distance))
    throw invalidArgument(
      'The end of a frame',
      'a number, Window.unboundedPreceding or Window.unboundedFollowing',
      distance,
    );
  if (distance === 0) return { side: 'current' };
  const side = distance < 0 ? 'preceding' : 'following';
  if (Math.abs(distance) >= unboundedFrom) return { side };
  // A number past 2 ** 53 prints rounded.
  const text = String(Number.isInteger(distance) ? BigInt(Math.abs(distance)) : Math.abs(distance));
  return { side, offset: { kind: 'number', text, span: BUILT } };
}
