import type { Mentions } from './mentions.ts';

/** Items, and what stood between each and the next. */
export interface Series<Item, Separator> {
  readonly items: Item[];
  readonly separators: Separator[];
}

/** How far a series has been read. Positions count tokens. */
export interface Bookmark {
  readonly series: Series<unknown, unknown>;
  readonly position: number;
  readonly mentions: Mentions;
}

/** A shorter series is simply read again. */
export const LEAST_BOOKMARKED_TOKENS = 100;
const TOKENS_PER_STEP = 1000;

/**
 * Lets one parse pause. Chevrotain's rules are plain calls, so a parse pauses by giving up. It goes on by
 * starting again, and jumps in each long series to the end of the last item that it had read.
 */
export class Bookmarks {
  /** By the rule of the items, and where the first starts. No rule is tried twice at one place. */
  readonly #bookmarks = new Map<object, Map<number, Bookmark>>();
  #pausedAt = 0;
  /** The tokens before the last pause that have not been jumped over. */
  #reread = 0;

  jump(rule: object, start: number): Bookmark | undefined {
    const bookmark = this.#bookmarks.get(rule)?.get(start);
    if (bookmark) this.#reread -= bookmark.position - start;
    return bookmark;
  }

  place(rule: object, start: number, bookmark: Bookmark): void {
    this.#bookmarks.set(rule, (this.#bookmarks.get(rule) ?? new Map<number, Bookmark>()).set(start, bookmark));
  }

  /** A step gains at least as much as it read again, so the whole parse stays linear. */
  pausesAt(position: number): boolean {
    if (position - this.#pausedAt < Math.max(TOKENS_PER_STEP, this.#reread)) return false;
    this.#pausedAt = position;
    this.#reread = position;
    return true;
  }
}
