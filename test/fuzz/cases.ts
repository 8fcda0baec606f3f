import { CoppiceError } from '../../packages/core/src/index.ts';
import { Random } from './random.ts';
import { parquet } from './targets/parquet.ts';
import { paths } from './targets/paths.ts';
import { sql } from './targets/sql.ts';

/** Each loads its samples, from the project's root, and gives a maker of cases. */
export const TARGETS = { sql, paths, parquet };

/** How the case of a seed ends: in an answer, in a refusal, or in a fault of ours. */
export async function outcomeOf(makeCase, seed: number) {
  const { input, run } = makeCase(new Random(seed));
  try {
    await run();
    return { kind: 'answered', input };
  } catch (error) {
    const isRefusal = error instanceof CoppiceError && error.code !== 'INTERNAL_ERROR';
    return { kind: isRefusal ? 'refused' : 'fault', input, error };
  }
}
