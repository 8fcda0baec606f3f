import { isUtf8 } from 'node:buffer';
import { compareValues, isFloating, type Value, vectorOf } from '@coppice/core';
import { type BoundLeaf, decodeBound, type RawStatistics } from '../parquet/index.ts';
import { type ColumnFacts, constantFacts } from '../pruner/facts.ts';
import type { Objection, Trust } from './trust.ts';

/** A leaf column whose statistics are of interest. */
export interface Witness {
  readonly leaf: BoundLeaf;
  readonly trust: Trust;
}

/** Something that statistics might have shown, and did not. */
export interface Doubt {
  /** Follows the column's name in a note. */
  readonly reason: string;
  /** What would be known without the doubt, where that can be said. */
  readonly lifted?: Partial<ColumnFacts>;
}

/** What the statistics of a column chunk or a page prove. */
export interface Evidence {
  readonly facts: ColumnFacts;
  /** The exact number of NULLs. */
  readonly nulls: number | undefined;
  /** The extremes, where rows are known to hold these very values. */
  readonly least: Value | undefined;
  readonly greatest: Value | undefined;
  readonly doubts: readonly Doubt[];
}

export const HIDDEN_NAN: Doubt = {
  reason: 'may hold a NaN that its statistics leave out. If it never does, SET coppice.parquet.assumeNoNaN = true.',
  lifted: { mayBeNaN: false },
};
const UNCOUNTED_NULLS: Doubt = { reason: 'has no usable count of its NULLs.', lifted: { mayBeNull: false } };
const UNDERCOUNTED_NULLS: Doubt = { ...UNCOUNTED_NULLS, reason: 'comes from a writer that can count too few NULLs.' };

export function constantEvidence(value: Value, rows: number): Evidence {
  return { facts: constantFacts(value), nulls: value === null ? rows : 0, least: value, greatest: value, doubts: [] };
}

/** `noNaN` is for what is known from elsewhere. */
export function weighStatistics(witness: Witness, raw: RawStatistics, rows: number, noNaN: boolean): Evidence {
  const { leaf, trust } = witness;
  const doubts: Doubt[] = [];
  const bounds = usableBounds(witness, raw, doubts);
  const counted = plausibleNullCount(raw, rows, bounds);
  // A count can be too low, but never too high.
  const nulls = leaf.maxDefinitionLevel === 0 ? 0 : trust.countsEveryNull || counted === rows ? counted : undefined;
  if (nulls === rows) return constantEvidence(null, rows);
  if (nulls === undefined && !counted) doubts.push(counted === undefined ? UNCOUNTED_NULLS : UNDERCOUNTED_NULLS);

  const mayBeNaN = isFloating(leaf.fileType) && mayHoldNaN(trust, raw, bounds, noNaN, doubts);
  const min = Number.isNaN(bounds.min) ? undefined : bounds.min;
  const max = Number.isNaN(bounds.max) ? undefined : bounds.max;
  const onlyNaN = trust.totalOrder && Number.isNaN(bounds.min) && Number.isNaN(bounds.max);
  const values = onlyNaN ? vectorOf(leaf.type, [Number.NaN]) : undefined;
  const extreme = (bound: Value | undefined, isExact = trust.boundsAreValues): Value | undefined => {
    // A zero does not tell its sign.
    const ambiguous = mayBeNaN || (isFloating(leaf.fileType) && bound === 0);
    return isExact && !ambiguous ? bound : undefined;
  };
  return {
    facts: { min, max, mayBeNull: nulls !== 0, mayHaveValue: true, mayBeNaN, values },
    nulls,
    least: extreme(min, raw.isMinExact),
    greatest: extreme(max, raw.isMaxExact),
    doubts,
  };
}

interface Bounds {
  readonly min?: Value;
  readonly max?: Value;
}

function usableBounds({ leaf, trust }: Witness, raw: RawStatistics, doubts: Doubt[]): Bounds {
  const hasCurrent = raw.minValue !== undefined || raw.maxValue !== undefined;
  const hasDeprecated = raw.min !== undefined || raw.max !== undefined;
  const isCurrent = hasCurrent && stands(raw.minValue, raw.maxValue, trust.againstBounds);
  if (!isCurrent && !(hasDeprecated && stands(raw.min, raw.max, trust.againstDeprecatedBounds))) {
    const objection = hasCurrent ? trust.againstBounds : hasDeprecated ? trust.againstDeprecatedBounds : undefined;
    if (objection) doubts.push({ reason: `has bounds that were ignored: ${objection.reason}.` });
    return {};
  }
  const min = boundValue(leaf, isCurrent ? raw.minValue : raw.min);
  const max = boundValue(leaf, isCurrent ? raw.maxValue : raw.max);
  if (min === undefined || max === undefined || Number.isNaN(min) || compareValues(min, max) <= 0) return { min, max };
  doubts.push({ reason: 'has bounds that were ignored: the minimum is above the maximum.' });
  return {};
}

function stands(low: Uint8Array | undefined, high: Uint8Array | undefined, objection: Objection | undefined): boolean {
  if (objection === undefined) return true;
  return objection.unlessEqual === true && low !== undefined && high !== undefined && Buffer.compare(low, high) === 0;
}

/** Text that was cut inside a character would decode to something that sorts elsewhere. */
function boundValue(leaf: BoundLeaf, bytes: Uint8Array | undefined): Value | undefined {
  if (bytes === undefined || (leaf.type.kind === 'string' && !isUtf8(bytes))) return undefined;
  return decodeBound(leaf, bytes) ?? undefined;
}

/** A chunk with a bound has a value, whatever its count says. */
function plausibleNullCount({ nullCount }: RawStatistics, rows: number, { min, max }: Bounds): number | undefined {
  const most = min === undefined && max === undefined ? rows : rows - 1;
  return nullCount !== undefined && nullCount >= 0 && nullCount <= most ? nullCount : undefined;
}

function mayHoldNaN(trust: Trust, raw: RawStatistics, { min, max }: Bounds, noNaN: boolean, doubts: Doubt[]): boolean {
  if (Number.isNaN(min) || Number.isNaN(max)) return true;
  if (raw.nanCount !== undefined && raw.nanCount >= 0) return raw.nanCount > 0;
  if (noNaN || (trust.boundsShowNaN && min !== undefined && max !== undefined)) return false;
  doubts.push(HIDDEN_NAN);
  return true;
}
