import { CoppiceError } from '@coppice/core';

export function corruptLog(path: string, problem: string): CoppiceError {
  return new CoppiceError({
    code: 'DELTA_CORRUPT_LOG',
    message: `Cannot read the Delta table's record ${path}: ${problem}.`,
    path,
    hint: 'Restore it from a copy. Without it, there is no telling which rows are in the table.',
  });
}

export function lackedFeature(path: string, action: 'read' | 'write to', feature: string): CoppiceError {
  return new CoppiceError({
    code: `DELTA_UNSUPPORTED_FEATURES_FOR_${action === 'read' ? 'READ' : 'WRITE'}`,
    message: `Cannot ${action} the Delta table ${path}: coppice does not support ${feature}.`,
    path,
    hint: `Use an engine that does${action === 'read' ? ', or have it drop the feature' : ''}.`,
  });
}
