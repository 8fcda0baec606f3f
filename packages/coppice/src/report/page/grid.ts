import { FATES, type Fate } from '../map-format.ts';

/** Where a level's squares lie. Lengths are in CSS pixels. */
export interface Grid {
  readonly columns: number;
  readonly rows: number;
  /** A square and the gap beside it. */
  readonly pitch: number;
  readonly perSquare: number;
  readonly squares: number;
}

const HEIGHT = 240;
const SMALLEST_PITCH = 10;
const PITCHES = [28, 22, 18, 15, 12];
const GAP = 2;

/**
 * Squares shrink as far as they stay easy to see and to hit. After that each stands for several directories.
 * Where every parent has `siblings` of them, rows hold whole parents, so that equal values line up.
 */
export function gridFor(directories: number, width: number, siblings = 1): Grid {
  const step = siblings * SMALLEST_PITCH <= width ? siblings : 1;
  const columnsAt = (pitch: number): number => Math.floor(Math.max(SMALLEST_PITCH, width) / pitch / step) * step;
  const capacityAt = (pitch: number): number => columnsAt(pitch) * Math.floor(HEIGHT / pitch);
  const pitch = PITCHES.find((each) => capacityAt(each) > 1.5 * directories) ?? SMALLEST_PITCH;
  const perSquare = roundedUp(directories / capacityAt(pitch));
  const squares = Math.ceil(directories / perSquare);
  return { columns: columnsAt(pitch), rows: Math.ceil(squares / columnsAt(pitch)), pitch, perSquare, squares };
}

/** To 1, 2, 5, 10, 20 and so on. */
function roundedUp(count: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, count)));
  return power * ([1, 2, 5].find((step) => step * power >= count) ?? 10);
}

export function cornerOf({ columns, pitch }: Grid, square: number): [x: number, y: number] {
  return [(square % columns) * pitch, Math.floor(square / columns) * pitch];
}

export function squareAt({ columns, pitch, squares }: Grid, x: number, y: number): number | undefined {
  const square = Math.floor(y / pitch) * columns + Math.floor(x / pitch);
  return x < columns * pitch && square >= 0 && square < squares ? square : undefined;
}

export function sideOf({ pitch }: Grid): number {
  return pitch - GAP;
}

/** Fills each square from the bottom with its fates' shares. A fate that occurs always gets a visible stripe. */
export function paint(canvas: HTMLCanvasElement, grid: Grid, tallyOf: (square: number) => readonly number[]): void {
  const [width, height] = [grid.columns * grid.pitch, grid.rows * grid.pitch];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext('2d');
  if (pen === null) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colours = FATES.map((fate: Fate) => style.getPropertyValue(`--${fate}`));
  const side = sideOf(grid);
  for (let square = 0; square < grid.squares; square++) {
    const tally = tallyOf(square);
    const total = tally.reduce((sum, count) => sum + count);
    const stripes = tally.map((count) => (count > 0 ? Math.max(count / total, 0.15) : 0));
    const scale = side / stripes.reduce((sum, stripe) => sum + stripe);
    const [x, y] = cornerOf(grid, square);
    let filled = 0;
    for (const [fate, stripe] of stripes.entries()) {
      const bottom = Math.round(filled);
      filled += stripe * scale;
      pen.fillStyle = colours[fate];
      pen.fillRect(x, y + side - Math.round(filled), side, Math.round(filled) - bottom);
    }
  }
}
