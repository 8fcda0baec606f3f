import { type Access, CoppiceError, type Settings, settingNamed } from '@coppice/core';

/** They choose the catalog, or bound the memory, files and time on the calling thread that a statement may take. */
const LOCKED_SETTINGS: readonly (keyof Settings)[] = [
  'warehouse',
  'localDirectory',
  'batchRows',
  'parallelThreshold',
  'rowGroupRows',
  'targetFileBytes',
  'maxPartitions',
];

export function checkSettable(name: string, { readOnly, allowedPaths }: Access): void {
  const setting = settingNamed(name);
  if (!(readOnly || allowedPaths) || !LOCKED_SETTINGS.some((key) => key === setting.key)) return;
  throw new CoppiceError({
    code: 'CANNOT_MODIFY_CONFIG',
    message: `${setting.name} cannot be set on a connection that has readOnly or allowedPaths.`,
    hint: 'Give it in the config of connect.',
  });
}
