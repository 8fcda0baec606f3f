import type { OperatorDescription } from '@coppice/planner';
import { html, type Markup } from './markup.ts';
import { counted } from './quantities.ts';

/** The operators as a tree. `anchorOf` gives the id of a scan's section. */
export function planSection(root: OperatorDescription, anchorOf: (id: number) => string | undefined): Markup {
  const longest = Math.max(...operatorsIn(root).map(({ milliseconds = 0 }) => milliseconds));
  const item = (operator: OperatorDescription): Markup => {
    const { id, name, rows, milliseconds = 0, verdict, adaptation, inputs } = operator;
    const anchor = anchorOf(id);
    return html`<li>
      <details>
        <summary>
          <b>${name}</b><code>${operator.summary.slice(name.length)}</code>
          ${
            rows !== undefined &&
            html`<span class="figure">${counted(rows, 'row')}</span>
              <span class="figure">${milliseconds.toFixed(1)} ms</span>
              <span class="time"><i style="width:${longest > 0 ? (100 * milliseconds) / longest : 0}%"></i></span>`
          }
        </summary>
        ${properties(operator)} ${anchor && html`<p><a href="#${anchor}">What this scan read</a></p>`}
      </details>
      ${verdict && html`<p class="remark">${verdict.prunes ? 'Prunes' : 'Does not prune'}. ${verdict.reason}</p>`}
      ${adaptation && html`<p class="remark">Adapted: ${adaptation}</p>`}
      ${inputs.length > 0 && html`<ul>${inputs.map(item)}</ul>`}
    </li>`;
  };
  return html`<section class="card"><h2>Plan</h2><ul class="plan">${item(root)}</ul></section>`;
}

function operatorsIn(operator: OperatorDescription): OperatorDescription[] {
  return [operator, ...operator.inputs.flatMap(operatorsIn)];
}

function properties(operator: OperatorDescription): Markup {
  const rows = Object.entries({ Output: operator.output, ...operator.properties }).map(
    ([label, value]) => html`<dt>${label}</dt><dd><code>${[value].flat().join(', ') || 'none'}</code></dd>`,
  );
  return html`<dl class="properties">${rows}</dl>`;
}
