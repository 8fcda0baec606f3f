import {
  aggregateFunctions,
  type RegisteredFunctions,
  type Signature,
  scalarFunctions,
  usageOf,
  windowFunctions,
} from '@coppice/core';
import { GROUPING_FUNCTIONS } from './expressions/calls.ts';
import { generators } from './generators/registry.ts';
import { tableFunctions } from './generators/table-functions.ts';

export type FunctionKind = 'scalar' | 'aggregate' | 'window' | 'generator' | 'table';

export interface FunctionDescription {
  readonly kind: FunctionKind;
  /** Its own name first, then any others that it has. */
  readonly names: readonly string[];
  readonly usage: string;
  readonly summary: string;
}

interface Entry extends Signature {
  readonly aliases?: readonly string[];
  readonly summary: string;
}

/** Every function that can be called by name, from the registries. Operators are not among them. */
export function describeFunctions(registered?: RegisteredFunctions): FunctionDescription[] {
  const registries: Readonly<Record<FunctionKind, readonly Entry[]>> = {
    scalar: scalarFunctions(registered),
    aggregate: [...aggregateFunctions(), ...GROUPING_FUNCTIONS],
    window: windowFunctions(),
    generator: generators(),
    table: tableFunctions(),
  };
  const kinds: readonly FunctionKind[] = ['scalar', 'aggregate', 'window', 'generator', 'table'];
  return kinds.flatMap((kind) =>
    registries[kind].flatMap((entry) => {
      const names = [entry.name, ...(entry.aliases ?? [])].filter((name) => /^\w+$/.test(name));
      return names.length > 0
        ? [{ kind, names, usage: usageOf({ ...entry, name: names[0] }), summary: entry.summary }]
        : [];
    }),
  );
}
