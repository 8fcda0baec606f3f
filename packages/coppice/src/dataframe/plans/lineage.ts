import type { FrameOperator, Join, PipeOperator, Pivot, QueryBody } from '@coppice/sql';
import type { Attachments, TableRelation } from '../../tables/relation.ts';

export type Step = PipeOperator | FrameOperator;

/** How a DataFrame's rows come about. */
export type Operation = { readonly attachments?: Attachments } & (
  | { readonly kind: 'source'; readonly body: QueryBody }
  | { readonly kind: 'step'; readonly input: Lineage; readonly step: Step }
  | { readonly kind: 'join'; readonly input: Lineage; readonly other: Lineage; readonly join: Omit<Join, 'right'> }
  | { readonly kind: 'combine'; readonly input: Lineage; readonly other: Lineage; step(other: QueryBody): Step }
  /** Its values are the rows of `values`, so it takes a query to know its columns. */
  | {
      readonly kind: 'pivot';
      readonly input: Lineage;
      readonly values: Lineage;
      readonly pivot: Omit<Pivot, 'values'>;
    }
);

let labels = 0;

export function newLabel(): number {
  return labels++;
}

/** One DataFrame's place among those that it was made from. Only its cache ever changes. */
export class Lineage {
  /** What `col` calls this DataFrame's columns by. */
  readonly label: number = newLabel();
  readonly operation: Operation;
  /** Present from `cache` to `unpersist`. The first action fills it. */
  cache: { rows?: TableRelation } | undefined;

  constructor(operation: Operation) {
    this.operation = operation;
  }

  followedBy(step: Step): Lineage {
    return new Lineage({ kind: 'step', input: this, step });
  }
}
