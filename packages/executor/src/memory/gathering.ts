import { type Batch, isHeapSmall, pauseOrStop } from '@coppice/core';
import { copyCostOf, type Envelope, envelopeOf, freeOpened, inLightRuns, openEnvelope } from './envelope.ts';

const ENVELOPE_BYTES = 2 << 20;
/** Freeing this many takes a few milliseconds. */
const DISCARDED_PER_TURN = 16;

/**
 * All of a result. In a large heap its rows wait in envelopes until the last has come, so that a query which is given up
 * frees them at once. That costs two copies, which a small heap is spared since it is collected quickly.
 */
export async function gatherResult(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  signal: AbortSignal | undefined,
): Promise<Batch[]> {
  const result = new GrowingResult();
  try {
    for await (const batch of batches) result.add(batch);
    return await result.open(signal);
  } catch (error) {
    result.discard();
    throw error;
  }
}

class GrowingResult {
  #parts: (Batch | Envelope)[] = [];
  /** The latest batches, which may yet share an envelope. */
  #loose: Batch[] = [];
  #looseBytes = 0;
  /** What each envelope that has been opened held. */
  #opened: Batch[][] = [];

  add(batch: Batch): void {
    this.#loose.push(batch);
    this.#looseBytes += copyCostOf(batch);
    // Other rows may belong to a table in memory, which keeps them anyway. Very wide ones would take too long to copy.
    if (!batch.isOwned || inLightRuns(batch).length > 1) this.#settle(this.#loose);
    else if (this.#looseBytes >= ENVELOPE_BYTES) this.#settle(isHeapSmall() ? this.#loose : [envelopeOf(this.#loose)]);
  }

  async open(signal: AbortSignal | undefined): Promise<Batch[]> {
    const batches: Batch[] = [];
    for (const part of this.#parts) {
      for (const batch of 'port' in part ? await this.#takeOut(part, signal) : [part]) batches.push(batch);
    }
    return batches.concat(this.#loose);
  }

  discard(): void {
    const sealed = this.#parts.filter((part) => 'port' in part).slice(this.#opened.length);
    freeInTurns([...this.#opened, ...sealed]);
    // An error's stack keeps this object.
    [this.#parts, this.#loose, this.#opened] = [[], [], []];
  }

  async #takeOut(envelope: Envelope, signal: AbortSignal | undefined): Promise<Batch[]> {
    await pauseOrStop(signal);
    const batches = openEnvelope(envelope);
    this.#opened.push(batches);
    return batches;
  }

  #settle(parts: readonly (Batch | Envelope)[]): void {
    for (const part of parts) this.#parts.push(part);
    [this.#loose, this.#looseBytes] = [[], 0];
  }
}

/** A port frees its message after the turn, where no pacer could time it. */
function freeInTurns(parts: (Envelope | Batch[])[]): void {
  for (const part of parts.splice(-DISCARDED_PER_TURN)) {
    if ('port' in part) part.port.close();
    else freeOpened(part);
  }
  if (parts.length > 0) setImmediate(freeInTurns, parts);
}
