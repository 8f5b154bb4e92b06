import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/** `status` answers in place of the application, and `edit` changes the text of its answer. */
type Fault = { request: RegExp; status?: number; edit?(text: string): string };

/** Serves an application at another port, with a fault that can be planted and taken out again. */
export async function startFaultyProxy(target: string) {
  const proxy = { origin: '', fault: undefined as Fault | undefined, stop: () => server.close().closeAllConnections() };
  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const fault = proxy.fault?.request.test(`${method} ${url}`) ? proxy.fault : undefined;
    if (fault?.status) return void outgoing.writeHead(fault.status).end();
    const forwarded = request(
      target + url,
      { method, headers: { ...headers, 'accept-encoding': 'identity' } },
      async (answer) => {
        if (!/html|javascript|json/.test(answer.headers['content-type'] ?? '')) {
          return answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
        }
        const moved = (text: string) => text.replaceAll(new URL(target).host, new URL(proxy.origin).host);
        const text = moved(String(await buffer(answer).catch(() => '')));
        const { 'content-length': _, ...rest } = answer.headers;
        outgoing.writeHead(answer.statusCode, JSON.parse(moved(JSON.stringify(rest)))).end(fault?.edit?.(text) ?? text);
      },
    );
    outgoing.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}
