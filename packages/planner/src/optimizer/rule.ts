import { type EvalContext, type Expr, type Steps, transformUp } from '@coppice/core';
import type { PlanningContext } from '../logical/context.ts';
import { bottomUp, rewritePlanExprs } from '../logical/long-rewrite.ts';
import type { Plan } from '../logical/plan.ts';
import { mapExprs, transformPlanDown, transformPlanUp } from '../logical/tree.ts';

export type NodeKind = Plan['kind'] | Expr['kind'];

/** A rewrite of a whole plan that keeps its answer, and returns the same object when it has nothing to do. */
export interface Rule {
  /** Spark's name where it has the rule, so that `spark.sql.optimizer.excludedRules` carries over. */
  readonly name: string;
  /** The driver spares the rule its walk when the plan has no node of these kinds. */
  readonly needs?: readonly NodeKind[];
  /** A rule that may take long gives its steps. */
  apply(plan: Plan, context: PlanningContext): Plan | Steps<Plan>;
}

type OfKind<Node, Kind> = Node & { readonly kind: Kind };
type Rewrite<Node, Kind> = (node: OfKind<Node, Kind>, context: EvalContext) => Node;

/** Rewrites each operator of these kinds after its inputs. */
export function bottomUpRule<Kind extends Plan['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Plan, Kind>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) => transformPlanUp(plan, only<Plan, Kind>(kinds, rewrite, settings)),
  };
}

/** Rewrites each operator of these kinds before its inputs, so that what it moves down goes all the way in one pass. */
export function topDownRule<Kind extends Plan['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Plan, Kind>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) => transformPlanDown(plan, only<Plan, Kind>(kinds, rewrite, settings)),
  };
}

/** Rewrites each expression node of these kinds after its children. */
export function exprRule<Kind extends Expr['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Expr, NoInfer<Kind>>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) => rewritePlanExprs(plan, bottomUp(only<Expr, Kind>(kinds, rewrite, settings))),
  };
}

/** For a rule that may act on any operator. */
export function planRule(name: string, rewrite: (plan: Plan, context: EvalContext) => Plan): Rule {
  return { name, apply: (plan, { settings }) => transformPlanUp(plan, (node) => rewrite(node, settings)) };
}

/** Rewrites each node of one operator's expressions after its children. */
export function rewriteExprs(plan: Plan, rewrite: (expr: Expr) => Expr): Plan {
  return mapExprs(plan, (expr) => (expr.kind === 'column' ? expr : transformUp(expr, rewrite)));
}

function only<Node extends { readonly kind: string }, Kind extends string>(
  kinds: readonly string[],
  rewrite: Rewrite<Node, Kind>,
  context: EvalContext,
): (node: Node) => Node {
  const matches = (node: Node): node is OfKind<Node, Kind> => kinds.includes(node.kind);
  return (node) => (matches(node) ? rewrite(node, context) : node);
}
