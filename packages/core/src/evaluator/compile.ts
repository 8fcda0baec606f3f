import { castOperation, castValue } from '../casts/cast.ts';
import { internalError } from '../errors/common.ts';
import { CoppiceError } from '../errors/coppice-error.ts';
import { and, anyOf, columnRef, compare, conjunctsOf, FALSE, isNull } from '../expressions/build.ts';
import { columnsOf } from '../expressions/columns.ts';
import type { Call, Case, ColumnRef, EvalContext, Expr, InList, Lambda } from '../expressions/expr.ts';
import { canFail, isDeterministic, isFoldable } from '../expressions/properties.ts';
import { exprKey, someNode } from '../expressions/tree.ts';
import { callOperation } from '../functions/registry.ts';
import { withScratch } from '../memory/scratch.ts';
import { BOOLEAN, type DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { asList, asStruct } from '../vectors/narrowing.ts';
import { valueAt } from '../vectors/read.ts';
import { allRows, gatherInt32s } from '../vectors/take.ts';
import { type Batch, constantVector, type Selection, type Vector } from '../vectors/vector.ts';
import { Applier } from './apply.ts';
import { type Select, throughDictionary } from './column-filter.ts';
import { comparison, membership } from './comparisons.ts';
import type { LambdaCall, Operation } from './compute.ts';
import { firstChoice, junction, unlessNull, whenThen } from './control-flow.ts';
import { type Evaluate, type Frame, framer, inOwnScope, onceForAllRows } from './frame.ts';
import { isPresent, negate, rowsWhere } from './select.ts';
import { type ArgumentCheck, slowCallCheck } from './slow-calls.ts';

// The one evaluator. Constant folding, pruning and execution all come through here, so they cannot disagree.
// `layout` lists the columns of the batches to come.

export function compileExprs(
  exprs: readonly Expr[],
  layout: readonly ColumnRef[],
  context: EvalContext,
): (batch: Batch) => Vector[] {
  const compiler = new Compiler(context);
  const compiled = exprs.map((expr) => compiler.compile(expr));
  const frameOf = framer(layout);
  return (batch) => {
    const frame = frameOf(batch);
    return compiled.map((evaluate) => evaluate(frame));
  };
}

export function compileExpr(expr: Expr, layout: readonly ColumnRef[], context: EvalContext): (batch: Batch) => Vector {
  const evaluate = compileExprs([expr], layout, context);
  return (batch) => evaluate(batch)[0];
}

/** More filters than this each give back their scratch memory, of which thousands would hold gigabytes. */
export const FILTERS_PER_SCOPE = 64;

/** Gives the rows, among `within`, where the predicate is true. It touches only the columns that it reads. */
export function compilePredicate(
  predicate: Expr,
  layout: readonly ColumnRef[],
  context: EvalContext,
): (batch: Batch, within?: Selection) => Selection {
  const compiler = new Compiler(context);
  const conjuncts = conjunctsOf(predicate).map((conjunct) => compiler.compile(conjunct));
  const frameOf = framer(layout);
  const narrow = (conjunct: Evaluate, frame: Frame, rows: Selection | undefined): Selection =>
    rows ? gatherInt32s(rows, rowsWhere(conjunct(frame.within(rows)))) : rowsWhere(conjunct(frame));
  const inTurn: Select = (frame) => {
    let rows: Selection | undefined;
    for (let i = 0; i < conjuncts.length && rows?.length !== 0; i++) {
      rows =
        conjuncts.length > FILTERS_PER_SCOPE
          ? withScratch(() => narrow(conjuncts[i], frame.forgetful(), rows).slice())
          : narrow(conjuncts[i], frame, rows);
    }
    return rows ?? allRows(frame.length);
  };
  const columns = conjuncts.length > 1 ? columnsOf([predicate]) : [];
  const isOfEntries = columns.length === 1 && isDeterministic(predicate) && !canFail(predicate);
  const select = isOfEntries ? throughDictionary(columns[0], inTurn) : inTurn;
  return (batch, within) => {
    if (within === undefined) return select(frameOf(batch));
    return within.length === 0 ? within : gatherInt32s(within, select(frameOf(batch).within(within)));
  };
}

const NO_COLUMNS: readonly ColumnRef[] = [];

export function evaluateConstant(expr: Expr, context: EvalContext): Value {
  if (expr.kind === 'literal') return expr.value;
  // Coercion puts a cast around each member of a long list, and compiling one costs many times what running it does.
  if (expr.kind === 'cast' && expr.input.kind === 'literal') {
    try {
      return castValue(expr.input.value, expr.input.type, expr.type, context, expr.mode);
    } catch (error) {
      throw error instanceof CoppiceError ? error.withContext({ span: expr.span }) : error;
    }
  }
  return valueAt(compileExpr(expr, NO_COLUMNS, context)({ length: 1, columns: [] }), 0);
}

/** Each node takes scratch memory for a batch, so thousands of ORs would take gigabytes in one scope. */
const NODES_PER_SCOPE = 200;
const BRANCHES_PER_GROUP = 64;

class Compiler {
  readonly #context: EvalContext;
  readonly #shared = new Map<string, Evaluate>();
  /** An id that no column of a plan has. */
  #nextStandIn = -1;
  /** How many have been compiled, counting those within a scope of their own as one. */
  #nodes = 0;

  constructor(context: EvalContext) {
    this.#context = context;
  }

  /** A call or a cast that is written twice is computed once for a frame. */
  compile(expr: Expr): Evaluate {
    if ((expr.kind !== 'call' && expr.kind !== 'cast') || !isDeterministic(expr)) return this.#scoped(expr);
    const evaluate = this.#shared.get(exprKey(expr)) ?? this.#deterministic(expr);
    this.#shared.set(exprKey(expr), evaluate);
    return (frame) => frame.once(evaluate);
  }

  #deterministic(expr: Expr): Evaluate {
    const evaluate = this.#scoped(expr);
    return expr.kind === 'call' && isFoldable(expr) ? onceForAllRows(evaluate) : evaluate;
  }

  #scoped(expr: Expr): Evaluate {
    const before = this.#nodes++;
    const evaluate = this.#node(expr);
    if (this.#nodes - before <= NODES_PER_SCOPE) return evaluate;
    this.#nodes = before + 1;
    return inOwnScope(evaluate, columnsOf([expr]));
  }

  #node(expr: Expr): Evaluate {
    switch (expr.kind) {
      case 'literal':
        return (frame) => constantVector(expr.type, expr.value, frame.length);
      case 'column':
        return (frame) => frame.column(expr);
      case 'field':
        return this.#then(expr.input, (input) => fieldOf(input, expr.index, expr.type));
      case 'cast':
        return this.#operation(expr, castOperation(expr.input.type, expr.type, expr.mode, this.#context), [expr.input]);
      case 'call':
        return this.#call(expr);
      case 'compare':
        if (expr.op === '<=>') return this.#reading([expr.left, expr.right], nullSafeEquality);
        return this.#operation(expr, comparison(expr.op, expr.left.type), [expr.left, expr.right]);
      case 'and':
      case 'or':
        return junction(expr.kind === 'or', this.compile(expr.left), this.compile(expr.right));
      case 'not':
        return this.#then(expr.input, negate);
      case 'isNotNull':
        return this.#then(expr.input, isPresent);
      case 'isNull':
        return this.#then(expr.input, (input) => negate(isPresent(input)));
      case 'in':
        return this.#in(expr);
      case 'case': {
        const choices = groupedBranches(expr).map(({ when, result }) =>
          whenThen(this.compile(when), this.compile(result)),
        );
        return firstChoice(expr.type, choices, expr.otherwise && this.compile(expr.otherwise));
      }
      case 'coalesce':
        return firstChoice(
          expr.type,
          expr.args.map((arg) => unlessNull(this.compile(arg))),
        );
      case 'lambda':
        throw internalError('A lambda stands outside a function that takes one.');
    }
  }

  #then(input: Expr, transform: (input: Vector) => Vector): Evaluate {
    const evaluate = this.compile(input);
    return (frame) => transform(evaluate(frame));
  }

  #in(expr: InList): Evaluate {
    const members = expr.list.filter((item) => item.kind === 'literal').map((item) => item.value);
    if (expr.list.length === 0) return this.compile(FALSE);
    if (members.length === expr.list.length) return this.#operation(expr, membership(members), [expr.input]);
    return this.#reading([expr.input], (input) => anyOf(expr.list.map((item) => compare('=', input, item))));
  }

  /**
   * An expression that reads its inputs several times. They are computed first if they could differ between readings,
   * or if they hold such an expression themselves, which would double the work at each level.
   */
  #reading(inputs: readonly Expr[], use: (...inputs: Expr[]) => Expr): Evaluate {
    if (inputs.every((input) => isDeterministic(input) && !someNode(input, mayReadTwice)))
      return this.compile(use(...inputs));
    const params = inputs.map(({ type }) => columnRef(this.#nextStandIn--, 'input', type));
    const operands = inputs.map((input) => this.compile(input));
    const evaluate = this.compile(use(...params));
    return (frame) =>
      evaluate(
        frame.at(
          allRows(frame.length),
          params,
          operands.map((operand) => operand(frame)),
        ),
      );
  }

  #call(call: Call): Evaluate {
    const args = call.args.filter((arg) => arg.kind !== 'lambda');
    const lambdas = call.args.filter((arg) => arg.kind === 'lambda');
    const operation = callOperation(call, this.#context);
    const check = this.#context.refusesSlowCalls ? slowCallCheck(call, operation.propagatesNulls) : undefined;
    return this.#operation(call, operation, args, lambdas, check);
  }

  #operation(
    { type, span }: Expr,
    operation: Operation,
    args: readonly Expr[],
    lambdas: readonly Lambda[] = [],
    check?: ArgumentCheck,
  ): Evaluate {
    const applier = new Applier(operation, type);
    const operands = args.map((arg) => this.compile(arg));
    const binders = lambdas.map((lambda) => this.#lambda(lambda));
    return (frame) => {
      try {
        const values = operands.map((operand) => operand(frame));
        check?.(values, frame.length);
        return applier.apply(
          values,
          frame.length,
          binders.map((bind) => bind(frame)),
        );
      } catch (error) {
        throw error instanceof CoppiceError ? error.withContext({ span }) : error;
      }
    };
  }

  #lambda({ params, body }: Lambda): (frame: Frame) => LambdaCall {
    const evaluate = this.compile(body);
    return (frame) => (rows, values) => evaluate(frame.at(rows, params, values));
  }
}

/** A long CASE first finds each row's group of branches, so that most rows are copied for few of them. */
function groupedBranches(expr: Case): Case['branches'] {
  const { branches } = expr;
  if (branches.length <= 2 * BRANCHES_PER_GROUP || !isDeterministic(expr)) return branches;
  return Array.from({ length: Math.ceil(branches.length / BRANCHES_PER_GROUP) }, (_, i) => {
    const group = branches.slice(i * BRANCHES_PER_GROUP, (i + 1) * BRANCHES_PER_GROUP);
    return { when: anyOf(group.map(({ when }) => when)), result: { ...expr, branches: group, otherwise: undefined } };
  });
}

function mayReadTwice(expr: Expr): boolean {
  return expr.kind === 'in' || (expr.kind === 'compare' && expr.op === '<=>');
}

function nullSafeEquality(left: Expr, right: Expr): Expr {
  return { kind: 'coalesce', type: BOOLEAN, args: [compare('=', left, right), and(isNull(left), isNull(right))] };
}

function fieldOf(input: Vector, index: number, type: DataType): Vector {
  if (input.type.kind !== 'array') return asStruct(input).fields[index];
  const list = asList(input);
  return { ...list, type, elements: asStruct(list.elements).fields[index] };
}
