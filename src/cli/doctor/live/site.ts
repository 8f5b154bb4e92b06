import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export const TITLE = 'arc-control-mcp doctor';

const HEAD = `<!doctype html><title>${TITLE}</title><h1>This tab is a test. Close it if it is still here afterwards</h1>`;
const FORM = '<form action="/sent"><label>Name <input name="name"></label><button>Send</button></form>';
const SCRIPT = '<script>var pageGlobal = true</script>';
const HTML = { 'content-type': 'text/html; charset=utf-8' };
/** As strict as real sites get. */
const HEADERS = { ...HTML, 'content-security-policy': "default-src 'none'; frame-src 'self'" };
const SANDBOXED = { ...HTML, 'content-security-policy': 'sandbox allow-scripts' };

export type Site = Awaited<ReturnType<typeof startSite>>;

/** The loopback pages that the checks work on. The requests that reach them prove an action, whatever the browser says. */
export async function startSite() {
  const requests: URL[] = [];
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? '', 'http://127.0.0.1');
    if (url) requests.push(url);
    if (url?.pathname === '/never') return;
    if (url?.pathname === '/broken') return void request.socket.destroy();
    if (url?.pathname === '/sandboxed') return void response.writeHead(200, SANDBOXED).end(HEAD);
    if (url?.pathname === '/scripted') return void response.writeHead(200, HTML).end(HEAD + SCRIPT);
    response.writeHead(200, HEADERS).end(HEAD + (url?.pathname === '/stuck' ? '<iframe src="/never"></iframe>' : FORM));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/`,
    /** A page with a frame that never finishes loading. */
    stuckUrl: `${origin}/stuck`,
    scriptedUrl: `${origin}/scripted`,
    sandboxedUrl: `${origin}/sandboxed`,
    /** Its connection is dropped with no answer. */
    brokenUrl: `${origin}/broken`,
    otherOriginUrl: `${origin.replace('127.0.0.1', 'localhost')}/`,
    requestTo: (path: string) => requests.find(({ pathname }) => pathname === path),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
