import { unsupported } from '@coppice/core';
import type { FormatName } from '@coppice/scanner';
import type { TableFormat } from './table-format.ts';

export type * from './table-format.ts';

const LOADERS: Readonly<Partial<Record<FormatName, () => Promise<TableFormat>>>> = {
  delta: async () => (await import('./delta/index.ts')).delta,
};

/** A format's code and libraries are loaded when a table first needs them. */
export function loadFormat(name: FormatName): Promise<TableFormat> {
  return LOADERS[name]?.() ?? Promise.reject(unsupported(`the format "${name}"`));
}
