// A loopback proxy that records requests, and can delay, refuse or damage them.
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';

/**
 * `proxy.handle(call, forward)` decides each request. It gives a reply `{ status, headers, body }`, perhaps with
 * `cutAt` to break off its body, or 'reset' to drop the connection.
 */
export async function startProxy(target) {
  const agent = new Agent({ keepAlive: true });
  const pass = (_call, forward) => forward();
  const forward = async ({ method, url, headers, body }) => {
    const [reply] = await once(request(target, { method, path: url, headers, agent }).end(body), 'response');
    return { status: reply.statusCode, headers: reply.headers, body: await bytesOf(reply) };
  };
  const serve = async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const call = { method, url, headers, kind: kindOf(incoming), body: await bytesOf(incoming) };
    proxy.calls.push(call);
    proxy.open++;
    proxy.mostOpen = Math.max(proxy.mostOpen, proxy.open);
    outgoing.on('close', () => proxy.open--);
    const reply = await proxy.handle(call, (changes) => forward({ ...call, ...changes }));
    if (reply === 'reset') return incoming.socket.resetAndDestroy();
    const body = Buffer.from(reply.body ?? '');
    const { 'transfer-encoding': _, ...kept } = reply.headers ?? {};
    outgoing.writeHead(reply.status, method === 'HEAD' ? kept : { ...kept, 'content-length': body.length });
    call.replyBytes = body.length;
    if (reply.cutAt === undefined) return outgoing.end(body);
    outgoing.write(body.subarray(0, reply.cutAt), () => incoming.socket.destroy());
  };
  const server = createServer((incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    handle: pass,
    calls: [],
    /** Requests that are neither answered nor given up. */
    open: 0,
    mostOpen: 0,
    count: (kind) => proxy.calls.filter((call) => call.kind === kind).length,
    reset: () => Object.assign(proxy, { handle: pass, calls: [], mostOpen: 0 }),
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
  return proxy;
}

async function bytesOf(stream) {
  return Buffer.concat(await stream.toArray());
}

function kindOf({ method, url, headers }) {
  const query = new URL(url, 'http://127.0.0.1').searchParams;
  if (query.has('list-type')) return query.get('prefix').includes('_coppice/') ? 'journal' : 'list';
  if (query.has('uploads')) return method === 'POST' ? 'begin' : 'uploads';
  if (query.has('uploadId')) return { PUT: 'part', POST: 'complete', DELETE: 'abort' }[method];
  if (query.has('delete')) return 'batch';
  if (headers['x-amz-copy-source']) return 'copy';
  return headers['if-none-match'] ? 'commit' : method.toLowerCase();
}

/** An error as S3 words it. */
export function refusal(status, code, more = '') {
  return {
    status,
    body: `<?xml version="1.0"?>\n<Error><Code>${code}</Code><Message>Refused.</Message>${more}</Error>`,
  };
}

/** Fails one request in ten, in each of four ways. After the last two, the request has had its effect. */
export function oneInTen(seed) {
  let state = seed;
  const draw = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return async (_call, forward) => {
    const fate = draw(40);
    if (fate === 0) return refusal(503, 'SlowDown');
    if (fate === 1) return 'reset';
    const reply = await forward();
    if (fate > 3) return reply;
    return fate === 2 || reply.body.length === 0 ? 'reset' : { ...reply, cutAt: reply.body.length >> 1 };
  };
}
