import {
  atOnce,
  type Call,
  callsSingly,
  childrenOf,
  type DataType,
  type Expr,
  forEachRunInSteps,
  isLeaf,
  isNested,
  isRegisteredCall,
  literalElementsOf,
  mayNeverEnd,
  type Steps,
  workOf,
} from '@coppice/core';
import type { Pipeline } from './pipeline.ts';

export const NANOSECONDS = {
  kernel: 5,
  sorting: 64,
  onNumbers: 100,
  movingText: 100,
  onText: 2_000,
  registered: 10_000,
} as const;

const PARTS_PER_STEP = 1024;

/** Sums over some nodes of expressions, for one row. */
export interface Workload {
  nodes: number;
  nanoseconds: number;
  /** The elements that functions make or visit beyond their input. */
  elements: number;
  /** Those of the literals that functions are called with. */
  literalElements: number;
  mayNeverEnd: boolean;
  /** Those of registered functions. */
  readonly calls: Call[];
  callsSingly: boolean;
}

/** Of its columns and the nodes of its expressions, each of which costs time. */
export function* workloadOf({ source, steps, sink }: Pick<Pipeline, 'source' | 'steps' | 'sink'>): Steps<Workload> {
  const total = noWorkload();
  const counted = new Set<number>();
  for (const { output } of [source, ...steps]) {
    yield* forEachRunInSteps(output, (columns) => {
      for (const column of columns) if (counted.size !== counted.add(column.id).size) addNode(total, column);
    });
  }
  for (const operator of [source, ...steps, sink]) addWorkload(total, yield* workloadIn(operator));
  return total;
}

/** An operator is asked about several times before it runs. */
const workloads = new WeakMap<object, Workload>();

/** Of the expressions in a part of a pipeline, but for columns and literals. Any field of an operator may hold some. */
export function* workloadIn(whole: object): Steps<Readonly<Workload>> {
  const known = workloads.get(whole);
  if (known) return known;
  const total = noWorkload();
  const pending: unknown[] = [whole];
  for (let visited = 1; pending.length > 0; visited++) {
    if (visited % PARTS_PER_STEP === 0) yield;
    const part = pending.pop();
    if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) continue;
    if (!isExpr(part)) for (const field of Object.values(part)) pending.push(field);
    else if (!isLeaf(part)) {
      addNode(total, part);
      for (const child of childrenOf(part)) if (!isLeaf(child)) pending.push(child);
    }
  }
  workloads.set(whole, total);
  return total;
}

/** A closure cannot be sent to a worker, so such a part is best run on the calling thread. */
export function callsRegistered(part: object): boolean {
  return atOnce(workloadIn(part)).calls.length > 0;
}

/** A join's `type` is a word, and a vector has a length. */
function isExpr(node: object): node is Expr {
  return 'kind' in node && 'type' in node && typeof node.type === 'object' && !('length' in node);
}

function noWorkload(): Workload {
  return {
    nodes: 0,
    nanoseconds: 0,
    elements: 0,
    literalElements: 0,
    mayNeverEnd: false,
    calls: [],
    callsSingly: false,
  };
}

function addNode(total: Workload, node: Expr): void {
  total.nodes++;
  total.nanoseconds += nanosecondsOf(node);
  total.elements += workOf(node);
  total.literalElements += literalElementsOf(node);
  total.mayNeverEnd ||= mayNeverEnd(node);
  if (node.kind === 'call' && isRegisteredCall(node)) total.calls.push(node);
  total.callsSingly ||= callsSingly(node);
}

function addWorkload(total: Workload, more: Workload): void {
  total.nodes += more.nodes;
  total.nanoseconds += more.nanoseconds;
  total.elements += more.elements;
  total.literalElements += more.literalElements;
  total.mayNeverEnd ||= more.mayNeverEnd;
  for (const call of more.calls) total.calls.push(call);
  total.callsSingly ||= more.callsSingly;
}

function nanosecondsOf(node: Expr): number {
  if (node.kind === 'column' && variesInSize(node.type)) return NANOSECONDS.movingText;
  if (node.kind !== 'call' && node.kind !== 'cast') return NANOSECONDS.kernel;
  if (isRegisteredCall(node)) return NANOSECONDS.registered;
  return variesInSize(node.type) || childrenOf(node).some(({ type }) => variesInSize(type))
    ? NANOSECONDS.onText
    : NANOSECONDS.onNumbers;
}

export function variesInSize(type: DataType): boolean {
  return type.kind === 'string' || type.kind === 'binary' || isNested(type);
}
