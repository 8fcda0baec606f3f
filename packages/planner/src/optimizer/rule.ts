import type { EvalContext, Expr, Steps } from '@coppice/core';
import type { PlanningContext } from '../logical/context.ts';
import { bottomUp, rewriteOwnExprs, rewritePlanExprs } from '../logical/long-rewrite.ts';
import type { Plan } from '../logical/plan.ts';
import { type Rewritten, rewriteDown, rewriteUp } from '../logical/plan-walk.ts';

export type NodeKind = Plan['kind'] | Expr['kind'];

/** A rewrite of a whole plan that keeps its answer, and returns the same object when it has nothing to do. */
export interface Rule {
  /** Spark's name where it has the rule, so that `spark.sql.optimizer.excludedRules` carries over. */
  readonly name: string;
  /** The driver spares the rule its walk when the plan has no node of these kinds. */
  readonly needs?: readonly NodeKind[];
  apply(plan: Plan, context: PlanningContext): Rewritten;
}

type OfKind<Node, Kind> = Node & { readonly kind: Kind };
type Rewrite<Node, Kind, Result = Node> = (node: OfKind<Node, Kind>, context: EvalContext) => Result;

/** Rewrites each operator of these kinds after its inputs. */
export function bottomUpRule<Kind extends Plan['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Plan, Kind, Rewritten>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) => rewriteUp(plan, only<Plan, Kind, Rewritten>(kinds, rewrite, settings)),
  };
}

/** Rewrites each operator of these kinds before its inputs, so that what it moves down goes all the way in one pass. */
export function topDownRule<Kind extends Plan['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Plan, Kind, Rewritten>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) => rewriteDown(plan, only<Plan, Kind, Rewritten>(kinds, rewrite, settings)),
  };
}

/** Rewrites each expression node of these kinds after its children. */
export function exprRule<Kind extends Expr['kind']>(
  name: string,
  kinds: readonly Kind[],
  rewrite: Rewrite<Expr, NoInfer<Kind>, Expr | Steps<Expr>>,
): Rule {
  return {
    name,
    needs: kinds,
    apply: (plan, { settings }) =>
      rewritePlanExprs(plan, bottomUp(only<Expr, Kind, Expr | Steps<Expr>>(kinds, rewrite, settings))),
  };
}

/** For a rule that may act on any operator. */
export function planRule(name: string, rewrite: (plan: Plan, context: EvalContext) => Rewritten): Rule {
  return { name, apply: (plan, { settings }) => rewriteUp(plan, (node) => rewrite(node, settings)) };
}

/** Rewrites each node of one operator's expressions after its children. */
export function rewriteExprs(plan: Plan, rewrite: (expr: Expr) => Expr): Steps<Plan> {
  return rewriteOwnExprs(plan, bottomUp(rewrite));
}

function only<Node extends { readonly kind: string }, Kind extends string, Result>(
  kinds: readonly string[],
  rewrite: Rewrite<Node, Kind, Result>,
  context: EvalContext,
): (node: Node) => Node | Result {
  const matches = (node: Node): node is OfKind<Node, Kind> => kinds.includes(node.kind);
  return (node) => (matches(node) ? rewrite(node, context) : node);
}
