import type { ReadableFile } from '@coppice/storage';
import type { Footer } from './footer.ts';
import { footerOf, type OnRead, readFooterBytes } from './read-footer.ts';

const CACHED_BYTES = 32 << 20;
/** What a parsed footer costs besides its bytes. */
const ENTRY_OVERHEAD = 6144;

/** A scan of more files than this could only push out footers that it has just put in. */
export const MOST_CACHED_FOOTERS: number = Math.floor(CACHED_BYTES / ENTRY_OVERHEAD);

interface Entry {
  readonly version: string;
  readonly bytes: Uint8Array;
  /** Kept from its second use. Otherwise a scan of many files would leave one for each, too old for a quick collection. */
  parsed?: Footer;
}

/** A connection's footers. The oldest make room for new ones, and a file that has changed is read again. */
export class FooterCache {
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;

  async get(file: ReadableFile, onRead: OnRead, keeps = true): Promise<Footer> {
    const { path, version } = file;
    const known = this.#entries.get(path);
    if (known?.version === version) {
      known.parsed ??= footerOf(path, known.bytes);
      return known.parsed;
    }
    const bytes = await readFooterBytes(file, onRead);
    const footer = footerOf(path, bytes);
    this.#remove(path);
    if (!keeps) return footer;
    if (this.#bytes > CACHED_BYTES) this.#evictHalf();
    // They are a view of all that was read with them.
    this.#entries.set(path, { version, bytes: bytes.slice() });
    this.#bytes += bytes.length + ENTRY_OVERHEAD;
    return footer;
  }

  /** Finding a Map's oldest key gets slower with each deletion, so evict many at a time. */
  #evictHalf(): void {
    for (const path of this.#entries.keys()) {
      if (this.#bytes <= CACHED_BYTES / 2) return;
      this.#remove(path);
    }
  }

  #remove(path: string): void {
    const entry = this.#entries.get(path);
    if (entry) this.#bytes -= entry.bytes.length + ENTRY_OVERHEAD;
    this.#entries.delete(path);
  }
}
