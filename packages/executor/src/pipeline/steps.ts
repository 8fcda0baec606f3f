import { type Batch, type ColumnRef, compileExprs, compilePredicate, type Settings, takeBatch } from '@coppice/core';
import { generateStep } from '../generators/generate.ts';
import { screenStep } from '../joins/key-screen.ts';
import { broadcastProbe } from '../joins/run.ts';
import { loadTable } from '../joins/stored-table.ts';
import type { Pins } from '../threads/pins.ts';
import type { StepSpec } from './pipeline.ts';
import type { Strides } from './strides.ts';

/** Turns a batch into another, inside the scratch scope of its source, or into many that are made after that scope. */
export type Step = (batch: Batch) => Batch | Iterable<Batch>;

export function createStep(
  spec: StepSpec,
  layout: readonly ColumnRef[],
  context: Settings,
  pins: Pins,
  strides: Strides,
): Step {
  switch (spec.kind) {
    case 'filter': {
      const select = compilePredicate(spec.condition, layout, context);
      return (batch) => {
        const rows = select(batch);
        return rows.length === batch.length ? batch : takeBatch(batch, rows);
      };
    }
    case 'generate':
      return generateStep(spec, layout, context, strides.add());
    case 'screen':
      return screenStep(pins.pin(spec.screen), spec.keys, layout, context);
    case 'join':
      return broadcastProbe(spec, pins.pin(loadTable(spec.table)), context, strides.add());
    case 'project': {
      const exprs = spec.items.map((item) => item.expr);
      const evaluate = compileExprs(exprs, layout, context);
      return (batch) => ({ length: batch.length, columns: evaluate(batch) });
    }
  }
}
