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
    return new WindowSpec({ ...this.syntax, frame: { unit: 'rows', start: boundAt(start), end: boundAt(end) } });
  }

  /** Both ends are distances from the current row's key. */
  rangeBetween(start: number, end: number): WindowSpec {
    return new WindowSpec({ ...this.syntax, frame: { unit: 'range', start: boundAt(start), end: boundAt(end) } });
  }
}

/** The window of all rows, from which the others are made. */
export const Window: WindowSpec = new WindowSpec({ kind: 'window', partitionBy: [], orderBy: [], span: BUILT });

function boundAt(distance: number): FrameBound {
  if (typeof distance !== 'number' || Number.isNaN(distance))
    throw invalidArgument(
      'The end of a frame',
      'a number, Window.unboundedPreceding or Window.unboundedFollowing',
      distance,
    );
  if (distance === 0) return { side: 'current' };
  const side = distance < 0 ? 'preceding' : 'following';
  if (!Number.isFinite(distance)) return { side };
  return { side, offset: { kind: 'number', text: String(Math.abs(distance)), span: BUILT } };
}
