import {
  aggregateFunctions,
  type DataType,
  describeParameters,
  type ParameterDescription,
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
  readonly parameters: readonly ParameterDescription[];
  /** Absent where it depends on the arguments. */
  readonly returns?: DataType;
}

interface Entry extends Signature {
  readonly aliases?: readonly string[];
  readonly returns?: DataType | ((...args: never) => DataType);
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
      if (names.length === 0) return [];
      const usage = usageOf({ ...entry, name: names[0] });
      const returns = typeof entry.returns === 'function' ? undefined : entry.returns;
      return [{ kind, names, usage, summary: entry.summary, parameters: describeParameters(entry), returns }];
    }),
  );
}
