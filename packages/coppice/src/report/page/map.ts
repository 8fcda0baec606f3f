import { FATES } from '../map-format.ts';
import { counted } from '../quantities.ts';
import { element } from './elements.ts';
import { Level } from './level.ts';
import type { Span, Tree } from './tree.ts';

/** What a level has been narrowed to. */
interface Scope extends Span {
  readonly label: string;
  /** Whether any directory in it was listed. */
  readonly listed: boolean;
}

/** Fills `host` with a level of squares for each partition column, and the controls that narrow them. */
export function showMap(host: HTMLElement, tree: Tree): void {
  const search = element('input', '');
  search.type = 'search';
  search.placeholder = search.ariaLabel = 'Find a partition';
  const reset = element('button', '', 'Show all');
  const scopes: (Scope | undefined)[] = tree.levels.map(() => undefined);
  let matches = tree.search('');

  const levels = tree.levels.map(
    (directories, depth) =>
      new Level(tree, columnName(tree, directories), (run) => {
        const scope = { ...tree.spanOf(run), label: tree.labelOf(run), listed: run.some((at) => isListed(tree, at)) };
        // A square of many opens up in place. One directory narrows only the levels below it.
        scopes.fill(scope, run.length > 1 ? depth : depth + 1);
        draw();
      }),
  );

  function draw(): void {
    for (const [depth, level] of levels.entries()) {
      const scope = scopes[depth];
      const shown = tree.levels[depth].filter((at) => matches(at) && (!scope || (at >= scope.start && at < scope.end)));
      const absence = scope?.listed === false ? 'It was never listed, so what it holds is unknown.' : 'None was seen.';
      level.show(shown, scope?.label, absence);
    }
    reset.disabled = search.value === '' && scopes.every((scope) => scope === undefined);
  }

  function find(text: string): void {
    search.value = text;
    matches = tree.search(text);
    scopes.fill(undefined);
    draw();
  }

  search.addEventListener('input', () => find(search.value));
  reset.addEventListener('click', () => find(''));
  host.addEventListener('keydown', ({ key }) => {
    if (key === 'Escape') find('');
  });
  addEventListener('resize', draw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  host.append(
    element('div', 'heading', element('h3', '', 'Partitions'), search, reset),
    ...levels.map((level) => level.element),
    element('p', 'muted', caption(tree)),
  );
  draw();
}

function columnName(tree: Tree, directories: readonly number[]): string {
  const name = tree.nameOf(directories[0]);
  return name.includes('=') ? name.slice(0, name.indexOf('=')) : 'folders';
}

function isListed({ map }: Tree, at: number): boolean {
  return map.fate[at] < FATES.indexOf('pruned');
}

function caption(tree: Tree): string {
  const unlisted = tree.levels.flat().filter((at) => !isListed(tree, at)).length;
  const unknown = `What lies under the ${counted(unlisted, 'unlisted directory', 'unlisted directories')} is unknown, and is in no count. `;
  return `${unlisted > 0 ? unknown : ''}Click a square to look inside, or use the arrow keys, N for the next one read, Enter and Esc.`;
}
