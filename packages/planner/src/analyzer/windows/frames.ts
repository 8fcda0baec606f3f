import {
  type BindContext,
  type Bound,
  CoppiceError,
  cast,
  commonType,
  compareValues,
  type DataType,
  type Expr,
  evaluateConstant,
  type Frame,
  INT,
  isDatetime,
  isFoldable,
  isInterval,
  isNumeric,
  type Literal,
  literal,
  resolveCall,
  type SortKey,
  type Steps,
  sqlTypeName,
  typeMismatch,
} from '@coppice/core';
import type { Expression, FrameBound, WindowFrame } from '@coppice/sql';

const UNBOUNDED: Bound = { kind: 'unbounded' };
const CURRENT: Bound = { kind: 'current' };

export const ROWS_SO_FAR: Frame = { unit: 'rows', start: UNBOUNDED, end: CURRENT };
export const PEERS_SO_FAR: Frame = { unit: 'range', start: UNBOUNDED, end: CURRENT };
export const ALL_ROWS: Frame = { unit: 'rows', start: UNBOUNDED, end: UNBOUNDED };

/** A bound whose offset is computed. */
interface Edge {
  readonly side: FrameBound['side'];
  readonly offset?: Literal;
}

export function* bindFrame(
  frame: WindowFrame,
  order: readonly SortKey[],
  bindOffset: (offset: Expression) => Steps<Expr>,
  context: BindContext,
): Steps<Frame> {
  const { unit } = frame;
  const edges: Edge[] = [];
  for (const { side, offset } of [frame.start, frame.end])
    edges.push({ side, offset: offset && offsetValue(yield* bindOffset(offset), unit, order, context) });
  const [start, end] = edges;
  checkEdges(start, end, context);
  if (unit === 'range' && order.length === 0) {
    if (start.side === 'preceding' && end.side === 'following') return ALL_ROWS;
    throw rangeWithoutOrder();
  }
  const bound = (edge: Edge): Bound => {
    const { side, offset } = edge;
    if (!offset) return side === 'current' ? CURRENT : UNBOUNDED;
    if (unit === 'range') return valueBound(side, offset, order[0], context);
    return { kind: 'rows', offset: side === 'preceding' ? 0 - Number(offset.value) : Number(offset.value) };
  };
  return { unit, start: bound(start), end: bound(end) };
}

function offsetValue(offset: Expr, unit: Frame['unit'], order: readonly SortKey[], context: BindContext): Literal {
  const expr = constantOffset(offset);
  const typed = cast(expr, unit === 'rows' ? rowsOffsetType(expr.type) : rangeOffsetType(expr.type, order));
  return literal(evaluateConstant(typed, context), typed.type);
}

function constantOffset(offset: Expr): Expr {
  if (isFoldable(offset)) return offset;
  throw new CoppiceError({
    code: 'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE',
    message: 'The bound of a frame cannot depend on the row.',
    span: offset.span,
    hint: 'Give a constant.',
  });
}

function rowsOffsetType(type: DataType): DataType {
  if (type.kind === 'int') return INT;
  const message = `The bound of a ROWS frame must be INT, and this is ${sqlTypeName(type)}.`;
  throw typeMismatch('SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE', message, 'Give a number of rows.');
}

/** As in Spark, a number takes the type of the key, so that `1.5 PRECEDING` is 1 for integers. */
function rangeOffsetType(type: DataType, order: readonly SortKey[]): DataType {
  if (order.length === 0) throw rangeWithoutOrder();
  if (order.length > 1) {
    const message = 'A RANGE frame with an offset needs exactly one key in ORDER BY.';
    throw typeMismatch('RANGE_FRAME_MULTI_ORDER', message, 'Order by one key, or use ROWS.');
  }
  const key = order[0].expr.type;
  if (isNumeric(key) && (isNumeric(type) || type.kind === 'string')) return key;
  if (key.kind === 'date' && type.kind === 'int') return type;
  const isFinerThanKey = key.kind === 'date' && type.kind === 'dayTimeInterval' && type.to !== 'day';
  if (isInterval(type) && !isFinerThanKey && (isDatetime(key) || key.kind === type.kind)) return type;
  throw typeMismatch(
    key.kind === 'string' ? 'SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE' : 'RANGE_FRAME_INVALID_TYPE',
    `A key of type ${sqlTypeName(key)} cannot be moved by ${sqlTypeName(type)}.`,
    'Use a number with a numeric key, whole days or months with a DATE, and an interval with a timestamp.',
  );
}

function rangeWithoutOrder(): CoppiceError {
  return typeMismatch('RANGE_FRAME_WITHOUT_ORDER', 'A RANGE frame needs an order.', 'Add ORDER BY to the window.');
}

function checkEdges(start: Edge, end: Edge, context: BindContext): void {
  const hint = 'Write the earlier bound first.';
  if ((start.side === 'following' && !start.offset) || (end.side === 'preceding' && !end.offset)) {
    throw typeMismatch('SPECIFIED_WINDOW_FRAME_INVALID_BOUND', 'The frame ends before it starts.', hint);
  }
  if (start.offset?.value === null || end.offset?.value === null) {
    throw typeMismatch('UNEXPECTED_NULL', 'The bound of a frame cannot be NULL.', 'Write UNBOUNDED for no bound.');
  }
  const [low, high] = [start, end].map(
    ({ side, offset }) => offset && (side === 'preceding' ? resolveCall('negative', [offset], context) : offset),
  );
  if (!low || !high) return;
  if (low.type.kind !== high.type.kind) {
    const message = `One bound of the frame is ${sqlTypeName(low.type)}, and the other ${sqlTypeName(high.type)}.`;
    throw typeMismatch('SPECIFIED_WINDOW_FRAME_DIFF_TYPES', message, 'Give both in one unit.');
  }
  if (compareValues(evaluateConstant(low, context), evaluateConstant(high, context)) > 0) {
    throw typeMismatch('SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON', 'The frame ends before it starts.', hint);
  }
}

function valueBound(side: Edge['side'], offset: Literal, { expr, descending }: SortKey, context: BindContext): Bound {
  const shifted = resolveCall((side === 'preceding') === descending ? '+' : '-', [expr, offset], context);
  const type = commonType([expr.type, shifted.type]) ?? shifted.type;
  return { kind: 'value', expr: cast(shifted, type), key: cast(expr, type), offset, side };
}
