import type { Expr } from '@coppice/core';
import { narrowedPaths } from '../classify/narrowing.ts';
import { JOIN_SIDES, keepsUnmatched } from '../logical/plan.ts';
import { inputsOf, type PhysicalPlan } from './plan.ts';

/** Whether something chose these rows, so that they are not simply all those of a stored table. */
export function isSelection(operator: PhysicalPlan): boolean {
  switch (operator.kind) {
    case 'fileScan': {
      const { partitionFilters, rowFilters } = operator.spec;
      return [...partitionFilters, ...rowFilters].some(narrows);
    }
    case 'filter':
      return narrows(operator.condition) || isSelection(operator.input);
    case 'hashAggregate':
      return operator.keys.length === 0 || isSelection(operator.input);
    case 'union':
      return operator.inputs.every(isSelection);
    case 'join': {
      const kept = JOIN_SIDES.filter((side) => keepsUnmatched(operator.type, side)).map((side) => operator[side]);
      return (
        operator.type === 'anti' || (kept.length > 0 ? kept.every(isSelection) : inputsOf(operator).some(isSelection))
      );
    }
    case 'project':
    case 'sort':
    case 'window':
    case 'generate':
      return isSelection(operator.input);
    case 'sharedScan':
      return isSelection(operator.query);
    case 'limit':
    case 'topK':
    case 'memoryScan':
    case 'localScan':
    case 'range':
      return true;
  }
}

function narrows(filter: Expr): boolean {
  return narrowedPaths(filter).length > 0;
}
