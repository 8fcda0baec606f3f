import { FATES } from '../map-format.ts';
import { counted, numberText, sizeText } from '../quantities.ts';
import { element, FATE_LABELS, legend } from './elements.ts';
import { cornerOf, type Grid, gridFor, paint, sideOf, squareAt } from './grid.ts';
import type { Tree } from './tree.ts';

/** The directories at one depth, as squares that a pointer or the keyboard can move over. */
export class Level {
  readonly element: HTMLElement;
  readonly #tree: Tree;
  readonly #scope = element('span', 'muted');
  readonly #legend = element('span', 'legend');
  readonly #canvas = element('canvas', '');
  readonly #cursor = element('span', 'cursor');
  readonly #status = element('p', 'status');
  #directories: readonly number[] = [];
  #grid: Grid = gridFor(0, 0);
  #square: number | undefined;

  /** `choose` gets the directories of a square that is clicked or entered. */
  constructor(tree: Tree, name: string, choose: (run: readonly number[]) => void) {
    this.#tree = tree;
    const board = element('div', 'board', this.#canvas, this.#cursor);
    board.tabIndex = 0;
    board.role = 'application';
    board.ariaLabel = `Directories of ${name}. Arrow keys move, N goes to the next one read, and Enter looks inside.`;
    this.#status.role = 'status';
    const heading = element('div', 'heading', element('h4', '', name), this.#scope, this.#legend);
    this.element = element('div', 'level', heading, board, this.#status);

    const chooseCurrent = (): void => {
      if (this.#square !== undefined) choose(this.#runOf(this.#square));
    };
    const point = ({ offsetX, offsetY }: MouseEvent): void => this.#moveTo(squareAt(this.#grid, offsetX, offsetY));
    this.#canvas.addEventListener('pointermove', point);
    this.#canvas.addEventListener('click', (event) => {
      point(event);
      chooseCurrent();
    });
    board.addEventListener('focus', () => this.#moveTo(this.#square ?? this.#nextRead(-1) ?? 0));
    board.addEventListener('keydown', (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      const target = this.#targetOf(event.key);
      if (target !== undefined) this.#moveTo(Math.max(0, Math.min(this.#grid.squares - 1, target)));
      else if (event.key === 'Enter' || event.key === ' ') chooseCurrent();
      else return;
      event.preventDefault();
    });
  }

  /** `within` names what they were narrowed to, and `absence` explains there being none. */
  show(directories: readonly number[], within: string | undefined, absence: string): void {
    const isSame = directories.length === this.#directories.length && directories[0] === this.#directories[0];
    this.#directories = directories;
    this.#grid = gridFor(directories.length, this.element.clientWidth, this.#tree.siblingsAmong(directories));
    const { perSquare, squares } = this.#grid;
    this.#scope.textContent = [
      counted(directories.length, 'directory', 'directories'),
      within === undefined ? ' seen' : ` in ${within}`,
      perSquare > 1 ? `, ${numberText(perSquare)} to a square` : '',
    ].join('');
    this.#legend.replaceChildren(...legend(this.#tree.tally(directories)));
    paint(this.#canvas, this.#grid, (square) => this.#tree.tally(this.#runOf(square)));
    this.#moveTo((isSame ? this.#square : undefined) ?? this.#nextRead(-1));
    if (squares === 0) this.#status.textContent = absence;
  }

  #runOf(square: number): readonly number[] {
    const { perSquare } = this.#grid;
    return this.#directories.slice(square * perSquare, (square + 1) * perSquare);
  }

  #targetOf(key: string): number | undefined {
    const { columns, squares } = this.#grid;
    const at = this.#square ?? 0;
    const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    if (key in steps) return at + steps[key] >= 0 && at + steps[key] < squares ? at + steps[key] : at;
    if (key.toLowerCase() === 'n') return this.#nextRead(at) ?? this.#nextRead(-1) ?? at;
    return key === 'Home' ? 0 : key === 'End' ? squares - 1 : undefined;
  }

  #nextRead(after: number): number | undefined {
    const { perSquare } = this.#grid;
    const { fate } = this.#tree.map;
    const from = (after + 1) * perSquare;
    const found = this.#directories.findIndex((at, i) => i >= from && FATES[fate[at]] === 'read');
    return found < 0 ? undefined : Math.floor(found / perSquare);
  }

  #moveTo(square: number | undefined): void {
    this.#square = square !== undefined && square < this.#grid.squares ? square : undefined;
    this.#cursor.hidden = this.#square === undefined;
    if (this.#square === undefined) {
      this.#status.replaceChildren();
      return;
    }
    const [x, y] = cornerOf(this.#grid, this.#square);
    const side = `${sideOf(this.#grid)}px`;
    Object.assign(this.#cursor.style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
    const run = this.#runOf(this.#square);
    this.#status.replaceChildren(element('code', '', this.#tree.labelOf(run)), ` ${this.#account(run)}`);
  }

  #account(run: readonly number[]): string {
    const { files, bytes, rows } = this.#tree.map;
    const total = (column: readonly number[]): number => run.reduce((sum, at) => sum + column[at], 0);
    const tally = this.#tree.tally(run);
    const fates = FATES.flatMap((fate, i) =>
      tally[i] > 0 ? `${run.length > 1 ? `${numberText(tally[i])} ` : ''}${FATE_LABELS[fate]}` : [],
    ).join(', ');
    if (total(files) > 0) {
      return `${fates}: ${counted(total(files), 'file')} opened, ${sizeText(total(bytes))}, ${counted(total(rows), 'row')} kept`;
    }
    return tally[FATES.indexOf('listed')] > 0 ? fates : `${fates}: contents unknown`;
  }
}
