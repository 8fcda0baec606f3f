import { childPath, resolveLocation } from '@coppice/storage';

/** Unlike in a URL, `%` in a recorded location is part of the name: partition folders are called `d=a%3Ab`. */
function plain(recorded: string): string {
  const local = recorded.replace(/^file:(?:\/\/(?:localhost(?=\/))?)?(?:\/(?=[a-z]:))?/i, '');
  return resolveLocation(local.replace(/^s3[an]:/i, 's3:'));
}

/**
 * Metadata holds absolute locations. For a table that was copied or moved, those under its recorded location are
 * taken to lie under the folder where it was found.
 */
export class Locations {
  /** Where the table is now. */
  readonly root: string;
  readonly #recorded: string;
  readonly #former: string;

  constructor(recorded: string, foundAt?: string) {
    this.#recorded = recorded.replace(/\/+$/, '');
    this.#former = plain(recorded);
    this.root = foundAt ?? this.#former;
  }

  /** The path to open. */
  find(recorded: string): string {
    return rebased(plain(recorded), this.#former, this.root);
  }

  /** What metadata should call a path. */
  record(path: string): string {
    return rebased(path, this.root, this.#recorded);
  }
}

function rebased(path: string, from: string, to: string): string {
  const prefix = childPath(from, '');
  return path.startsWith(prefix) ? childPath(to, path.slice(prefix.length)) : path;
}
