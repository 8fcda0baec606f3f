import { and, type ColumnRef, columnsOf, type Expr, isNull, isNullable, TRUE } from '@coppice/core';
import { isOneRow, type Join, type JoinHint, type JoinSide, type Mark, outputOf, type Plan } from '@coppice/planner';
import type { ExpressionWriter } from './expressions.ts';

interface Writer {
  readonly expressions: ExpressionWriter;
  query(plan: Plan): string;
  from(plan: Plan): string;
  as(text: string, column: ColumnRef): string;
}

const KEYWORDS = { inner: 'INNER', left: 'LEFT', right: 'RIGHT', full: 'FULL', semi: 'LEFT SEMI', anti: 'LEFT ANTI' };

const HINTS: Readonly<Record<JoinHint, string>> = {
  broadcast: 'BROADCAST',
  merge: 'MERGE',
  shuffleHash: 'SHUFFLE_HASH',
  nestedLoop: 'SHUFFLE_REPLICATE_NL',
};

/** The joins that analysis made of subqueries become subqueries again, which is the only way that Spark has them. */
export function joinText(join: Join, writer: Writer): string {
  const { type, condition, mark } = join;
  const { expressions } = writer;
  const side = (which: JoinSide): string => {
    const hint = join.hints?.[which];
    return hint ? `(SELECT /*+ ${HINTS[hint]} */ * ${writer.from(join[which])})` : `(${writer.query(join[which])})`;
  };
  const matches = (test: Expr): string => `FROM ${side('right')} WHERE ${expressions.text(test)}`;
  const right = outputOf(join.right);
  if (mark)
    return `SELECT *, ${writer.as(markText(join, mark, matches, expressions), mark.column)} FROM ${side('left')}`;
  // As a subquery, a lone value prunes the scans that it is compared with.
  const isValue = type === 'inner' && isTrue(condition) && right.length === 1 && isOneRow(join.right);
  if (isValue) return `SELECT *, ${writer.as(side('right'), right[0])} FROM ${side('left')}`;
  if (type !== 'single' && type !== 'mark')
    return `SELECT * FROM ${side('left')} ${KEYWORDS[type]} JOIN ${side('right')} ON ${expressions.text(condition)}`;
  const match = `(SELECT struct(${expressions.list(right)}) ${matches(condition)}) AS matched`;
  const columns = [
    ...outputOf(join.left).map((column) => expressions.name(column)),
    ...right.map((column) => writer.as(`matched.${expressions.name(column)}`, column)),
  ];
  return `SELECT ${columns.join(', ')} FROM (SELECT *, ${match} FROM ${side('left')})`;
}

function markText(
  { condition, right }: Join,
  { test }: Mark,
  matches: (test: Expr) => string,
  expressions: ExpressionWriter,
): string {
  const exists = (more: Expr): string =>
    `EXISTS (SELECT true ${matches(isTrue(condition) ? more : and(condition, more))})`;
  if (!test || !isNullable(test)) return exists(test ?? TRUE);
  const ids = new Set(outputOf(right).map(({ id }) => id));
  const isOuter = (expr: Expr): boolean => columnsOf([expr]).every(({ id }) => !ids.has(id));
  // Asked of each operand apart, whether an equality is NULL needs no comparison of every pair of rows.
  const operands = test.kind === 'compare' && test.op === '=' ? [test.left, test.right] : [test];
  const doubts = operands
    .filter(isNullable)
    .map((operand) =>
      isOuter(operand) ? `${expressions.text(isNull(operand))} AND ${exists(TRUE)}` : exists(isNull(operand)),
    );
  return `CASE WHEN ${exists(test)} THEN true WHEN ${doubts.join(' OR ')} THEN NULL ELSE false END`;
}

function isTrue(expr: Expr): boolean {
  return expr.kind === 'literal' && expr.value === true;
}
