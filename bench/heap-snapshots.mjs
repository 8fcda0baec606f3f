// Weighs what each thread of this process keeps alive, with data apart from what V8 has compiled.
import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapSnapshot } from 'node:v8';

/** Sees the workers that start after it is made. */
export class HeapSnapshots {
  #folder;
  #workers = new Set();

  constructor(folder) {
    this.#folder = folder;
    process.on('worker', (worker) => {
      this.#workers.add(worker);
      worker.once('exit', () => this.#workers.delete(worker));
    });
  }

  /** Gives each thread's name, and a function that weighs it. Call those last, since they make much garbage. */
  async take(label) {
    // A snapshot collects garbage. What that sets free through a FinalizationRegistry needs one more.
    getHeapSnapshot().destroy();
    await sleep(100);
    const threads = [['calling thread', { getHeapSnapshot }]];
    for (const worker of this.#workers) threads.push([`worker ${worker.threadId}`, worker]);
    const taken = [];
    // Idle workers do not keep the process alive.
    const alive = setInterval(() => {}, 1000);
    for (const [name, thread] of threads) {
      const path = join(this.#folder, `${name} ${label}.heapsnapshot`.replaceAll(' ', '-'));
      await pipeline(await thread.getHeapSnapshot(), createWriteStream(path));
      taken.push([name, () => weigh(path)]);
    }
    clearInterval(alive);
    return taken;
  }
}

/**
 * V8 files bytecode, machine code and type feedback under `code`, the contents of buffers under `native`, and records
 * of its own, such as which code depends on which shape, under `hidden`.
 */
function weigh(path) {
  const { snapshot, nodes } = JSON.parse(readFileSync(path, 'utf8'));
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [typeAt, sizeAt] = ['type', 'self_size'].map((field) => fields.indexOf(field));
  const labels = { code: 'code KB', hidden: 'V8 KB', 'object shape': 'V8 KB', native: 'buffers KB' };
  const totals = { 'data KB': 0, 'code KB': 0, 'V8 KB': 0, 'buffers KB': 0 };
  for (let at = 0; at < nodes.length; at += fields.length)
    totals[labels[types[typeAt][nodes[at + typeAt]]] ?? 'data KB'] += nodes[at + sizeAt] / 1000;
  return totals;
}
