import { grown, repeatInSteps, type Steps } from '@coppice/core';

const WORD_BITS = 32;

/** Positions in one file, as a bit for each row, which puts millions in order without a sort. */
export class PositionSet {
  readonly #rows: number;
  #words = new Int32Array();
  #size = 0;

  constructor(rows: number) {
    this.#rows = rows;
  }

  /** One outside the file is passed over. */
  add(position: number): void {
    if (position < 0 || position >= this.#rows) return;
    const [word, bit] = [Math.floor(position / WORD_BITS), 1 << (position % WORD_BITS)];
    this.#words = grown(this.#words, word + 1);
    if ((this.#words[word] & bit) === 0) this.#size++;
    this.#words[word] |= bit;
  }

  *ascending(): Steps<Float64Array> {
    const positions = new Float64Array(this.#size);
    let filled = 0;
    yield* repeatInSteps(this.#words.length, (word) => {
      for (let bits = this.#words[word], position = word * WORD_BITS; bits !== 0; bits >>>= 1, position++)
        if (bits & 1) positions[filled++] = position;
    });
    return positions;
  }
}
