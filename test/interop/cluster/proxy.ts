import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';

/**
 * Stands between a client and a port for one test, and ends TLS if it is given a key and a certificate.
 * `onRequest` and `onResponse` see each chunk before it is passed on, and may give false to lose it.
 */
export async function startProxy(port: number, tls?) {
  const sockets = new Set();
  const proxy = {
    port: 0,
    connections: 0,
    bytesReceived: 0,
    requests: [],
    refuses: false,
    onRequest: undefined,
    onResponse: undefined,
    /** How often a text is among what clients have sent. Messages are not compressed. */
    count: (text) => Buffer.concat(proxy.requests).toString('latin1').split(text).length - 1,
    drop() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const accept = (client) => {
    if (proxy.refuses) return client.destroy();
    proxy.connections++;
    const upstream = connect(port, '127.0.0.1');
    const relay = (from, to, passes) => {
      sockets.add(from.setNoDelay());
      from.on('error', () => {}).on('close', () => to.end());
      from.on('data', (chunk) => {
        if (passes(chunk) !== false && !to.write(chunk)) from.pause();
      });
      to.on('drain', () => from.resume());
    };
    relay(client, upstream, (chunk) => {
      proxy.requests.push(chunk);
      return proxy.onRequest?.(chunk);
    });
    relay(upstream, client, (chunk) => {
      proxy.bytesReceived += chunk.length;
      return proxy.onResponse?.(chunk);
    });
  };
  const server = tls ? createTlsServer({ ...tls, ALPNProtocols: ['h2'] }, accept) : createServer(accept);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.port = server.address().port;
  onTestFinished(() => {
    proxy.drop();
    server.close();
  });
  return proxy;
}
