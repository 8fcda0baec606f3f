import type { Plan } from '../logical/plan.ts';
import { planInputs } from '../logical/tree.ts';
import { joinTypeText } from './joins.ts';
import { bracketed, limitText, type Phrases } from './phrases.ts';
import { drawTree } from './tree-text.ts';
import { generateText, rangeText, windowText } from './windows.ts';

export function logicalTree(plan: Plan, phrases: Phrases, inputsOf: (plan: Plan) => Plan[] = planInputs): string[] {
  return drawTree(plan, (node) => [headline(node, phrases)], inputsOf);
}

function headline(plan: Plan, phrases: Phrases): string {
  switch (plan.kind) {
    case 'scan':
      if (plan.table.common) return `CTERelationRef ${plan.table.name}${bracketed(phrases.exprs(plan.columns), ',')}`;
      return `Relation ${plan.table.name}${bracketed(phrases.exprs(plan.columns), ',')} ${plan.table.format}`;
    case 'local':
      return `LocalRelation ${plan.rows.length === 0 ? '<empty>, ' : ''}${bracketed(phrases.exprs(plan.columns))}`;
    case 'filter':
      return `Filter ${phrases.expr(plan.condition)}`;
    case 'project':
      return `Project ${bracketed(phrases.items(plan.items))}`;
    case 'aggregate':
      return `Aggregate ${bracketed(phrases.items(plan.keys))}, ${bracketed(phrases.aggregates(plan.aggregates))}`;
    case 'sort':
      return `Sort ${bracketed(phrases.sortKeys(plan.keys))}`;
    case 'join':
      return `Join ${[joinTypeText(plan, phrases), ...(plan.condition.kind === 'literal' && plan.condition.value ? [] : [phrases.expr(plan.condition)])].join(', ')}`;
    case 'window':
      return `Window ${windowText(plan, phrases)}`;
    case 'generate':
      return `Generate ${generateText(plan, phrases)}`;
    case 'range':
      return `Range ${rangeText(plan)}`;
    case 'union':
      return `Union ${bracketed(phrases.exprs(plan.columns))}`;
    case 'limit':
      return `Limit ${limitText(plan.count, plan.offset)}`;
  }
}
