import { FATES, type Fate } from '../map-format.ts';
import { numberText } from '../quantities.ts';

export const FATE_LABELS: Readonly<Record<Fate, string>> = {
  read: 'read',
  footers: 'answered by footers',
  skipped: 'skipped by statistics',
  listed: 'listed, nothing read',
  pruned: 'pruned',
  unreached: 'never reached',
};

/** Strings become text nodes, so that a name is never taken for markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: readonly (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

/** A swatch and a count for each fate that occurs. */
export function legend(tally: readonly number[]): HTMLElement[] {
  return FATES.flatMap((fate, i) =>
    tally[i] > 0
      ? element('span', 'key', element('i', fate), element('b', '', numberText(tally[i])), ` ${FATE_LABELS[fate]}`)
      : [],
  );
}
