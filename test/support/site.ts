import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;
export type PageOptions = { path?: string; status?: number; headers?: Record<string, string> };
export type Site = Awaited<ReturnType<typeof startSite>>;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function startOrigin(host: string) {
  const routes = new Map<string, Handler>([['/favicon.ico', (_, response) => response.writeHead(204).end()]]);
  const requests: { method: string; path: string; url: string; headers: object; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const { method = '', url = '', headers } = request;
    const [path] = url.split('?');
    requests.push({ method, path, url, headers, body: await text(request).catch(() => '') });
    const handler = routes.get(path);
    if (handler) await handler(request, response);
    else response.writeHead(404, { 'content-type': 'text/html' }).end('<title>Not found</title><h1>Not found</h1>');
  });
  const origin = `http://${host}:${await listen(server)}`;

  /** Answers `path` with the handler, and returns its URL. */
  function route(path: string, handler: Handler) {
    routes.set(path, handler);
    return origin + path;
  }

  /** Serves any body, and returns its URL. */
  function file(body: string | Buffer, type: string, options: PageOptions = {}) {
    const { path = `/page-${routes.size}`, status = 200, headers } = options;
    return route(path, (_, response) => response.writeHead(status, { 'content-type': type, ...headers }).end(body));
  }

  return {
    origin,
    requests,
    route,
    file,
    /** Serves HTML in standards mode, and returns its URL. */
    page: (html: string, options?: PageOptions) => file(`<!doctype html>${html}`, 'text/html; charset=utf-8', options),
    /** A URL that is never answered. */
    hanging: () => route(`/hanging-${routes.size}`, () => {}),
    requestsTo: (path: string) => requests.filter((request) => request.path === path),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A fixture site on loopback. `other` is a second site, so its frames run in another process. */
export async function startSite() {
  const [main, other] = await Promise.all([startOrigin('127.0.0.1'), startOrigin('localhost')]);
  function stop() {
    main.stop();
    other.stop();
  }
  return { ...main, other, stop };
}

/** A loopback address at which nothing listens. */
export async function deadOrigin() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}`;
}
