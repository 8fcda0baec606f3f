import type { FilterReason, ScanCounters, ScanDescription, ScanProfile } from '@coppice/planner';
import { directoryMap, mappedCounters } from './directory-map.ts';
import type { Fate } from './map-format.ts';
import { html, jsonMarkup, type Markup } from './markup.ts';
import { counted, numberText, sizeText } from './quantities.ts';

/** One scan's filters and, if it ran, its funnel and its map. */
export function scanSection(scan: ScanDescription, anchor: string, profile?: ScanProfile, absence?: string): Markup {
  return html`<section class="card scan" id="${anchor}">
    <h2>Scan of <code>${scan.table}</code></h2>
    ${filters(scan.reasons)} ${profile ? funnel(mappedCounters(profile)) : html`<p class="muted">${absence}</p>`}
    ${[...(profile?.notes ?? [])].map((note) => html`<p class="notice">${note}</p>`)}
    ${profile?.directories && profile.directories.size > 1 && map(profile.directories)}
  </section>`;
}

/** From the filters that act first to those that act last. */
const KINDS: readonly FilterReason['kind'][] = ['partition', 'dynamic', 'pushed', 'derived', 'residual'];

function filters(reasons: readonly FilterReason[]): Markup {
  if (reasons.length === 0) return html`<p class="muted">No filter reaches this scan.</p>`;
  const alike = new Map<string, FilterReason[]>();
  for (const each of reasons.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))) {
    const key = [each.kind, each.reason, each.rewrite].join('\n');
    if (alike.get(key)?.push(each) === undefined) alike.set(key, [each]);
  }
  const rows = [...alike.values()].map((group) => {
    const [{ kind, reason, rewrite }] = group;
    return html`<tr>
      <th scope="row"><span class="kind ${kind}">${kind}</span></th>
      <td>${group.map(({ filter }) => html`<code class="filter">${filter}</code>`)}</td>
      <td class="muted">${reason} ${rewrite && html`To prune in any engine, write <code>${rewrite}</code>`}</td>
    </tr>`;
  });
  return html`<table class="filters" aria-label="Filters">${rows}</table>`;
}

type Share = readonly [count: number, label: string, fate: Fate];

/** Each bar is a share of what its own stage saw, since nothing is known of what an earlier one left out. */
function funnel(counters: ScanCounters): Markup {
  const { rowsRead, rowsOut, rowGroupsFromMetadata: fromFooters } = counters;
  const rows: readonly Share[] =
    fromFooters > 0
      ? [[rowsOut, 'kept or counted', 'read']]
      : [
          [rowsOut, 'kept', 'read'],
          [Math.max(0, rowsRead - rowsOut), 'filtered out', 'pruned'],
        ];
  return html`<h3>Funnel</h3>
    <table class="funnel" aria-label="Funnel">
      ${stage('Directories', [counters.directoriesListed, 'listed', 'read'], [counters.directoriesPruned, 'pruned', 'pruned'])}
      ${stage('Files', [counters.filesRead, 'opened', 'read'])}
      ${stage(
        'Row groups',
        [counters.rowGroupsRead, 'read', 'read'],
        ...(fromFooters > 0 ? [[fromFooters, 'answered by footers', 'footers'] as const] : []),
        [counters.rowGroupsSkipped, 'skipped', 'pruned'],
      )}
      ${stage('Pages', [counters.pagesRead, 'read', 'read'], [counters.pagesSkipped, 'skipped', 'pruned'])}
      ${stage('Rows', ...rows)}
    </table>
    <p class="muted">
      ${sizeText(counters.bytesRead)} read from ${counted(counters.filesRead, 'file')}.
      Each bar divides only what the stage above it let through.
    </p>`;
}

function stage(name: string, ...shares: readonly Share[]): Markup {
  const parts = shares.map(([count, , fate]) => count > 0 && html`<i class="${fate}" style="flex-grow:${count}"></i>`);
  const words = shares.map(([count, label], i) => html`${i > 0 && ', '}<b>${numberText(count)}</b> ${label}`);
  return html`<tr><th scope="row">${name}</th><td><span class="bar">${parts}</span></td><td>${words}</td></tr>`;
}

function map(directories: NonNullable<ScanProfile['directories']>): Markup {
  return html`<div class="map">
    <script type="application/json">${jsonMarkup(directoryMap(directories))}</script>
    <noscript><p class="muted">The map of partitions needs JavaScript.</p></noscript>
  </div>`;
}
