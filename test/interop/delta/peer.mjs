import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Starts `deltalake`, in the Python that COPPICE_DELTA_PYTHON names or else that of `.ci/run`. */
export function startDeltalake() {
  const python = process.env.COPPICE_DELTA_PYTHON ?? beside('../../../.cache/delta/bin/python');
  const child = spawn(python, [beside('peer.py')], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(action, path, more = {}) {
      child.stdin.write(`${JSON.stringify({ action, path, ...more })}\n`);
      const { result, error } = JSON.parse((await answers.next()).value ?? '{"error": "It has ended."}');
      if (error) throw new Error(`deltalake: ${error}`);
      return result;
    },
    stop: () => child.stdin.end(),
  };
}
