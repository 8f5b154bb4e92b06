import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { LOGIN, LOGO, REPORT, REPORT_SCRIPT, shopPage } from './pages.ts';

export const PASSWORD = 'espresso-4-ada';

/** `broken` makes every order fail, and `renamed` rewords the order button. Both may change while the shop runs. */
export type Faults = { broken?: boolean; renamed?: boolean };
type Answer = { status: number; headers: Record<string, string>; body?: string };

const answer = (type: string, body: string, status = 200): Answer => ({
  status,
  headers: { 'content-type': type },
  body,
});
const html = (body: string) => answer('text/html', body);
const data = (status: number, value: object) => answer('application/json', JSON.stringify(value), status);
const redirect = (location: string, headers = {}): Answer => ({ status: 303, headers: { location, ...headers } });

export function createShop(faults: Faults) {
  const cookie = `session=${randomUUID()}`;
  const orders: { id: number; item: string }[] = [];
  const isSignedIn = ({ headers }: IncomingMessage) => headers.cookie?.includes(cookie);

  async function signIn(request: IncomingMessage) {
    const isKnown = new URLSearchParams(await text(request)).get('password') === PASSWORD;
    return isKnown ? redirect('/', { 'set-cookie': `${cookie}; HttpOnly` }) : redirect('/login');
  }

  async function placeOrder(request: IncomingMessage) {
    if (!isSignedIn(request)) return data(401, { error: 'Sign in first' });
    if (faults.broken) return data(500, { error: 'The database is locked' });
    const { item } = (await json(request)) as { item: string };
    const order = { id: orders.length + 1, item };
    orders.push(order);
    return data(201, order);
  }

  async function route(request: IncomingMessage): Promise<Answer> {
    const order = orders.find(({ id }) => request.url === `/orders/${id}`);
    if (order && isSignedIn(request)) return answer('text/plain', `Order ${order.id}: ${order.item}`);
    switch (`${request.method} ${request.url}`) {
      case 'GET /':
        if (!isSignedIn(request)) return redirect('/login');
        return html(shopPage(faults.renamed ? 'Place your order' : 'Place order'));
      case 'GET /login':
        return html(LOGIN);
      case 'POST /login':
        return signIn(request);
      case 'GET /report':
        return html(REPORT);
      case 'GET /report.js':
        return answer('text/javascript', REPORT_SCRIPT);
      case 'GET /logo.svg':
        return answer('image/svg+xml', LOGO);
      case 'GET /api/items':
        return data(200, [{ name: 'coffee', price: 3 }]);
      case 'POST /api/orders':
        return placeOrder(request);
      case 'GET /api/sales':
        return data(500, { error: 'No such table: sales' });
      default:
        return answer('text/plain', 'Not found', 404);
    }
  }

  return createServer(async (request, response) => {
    const { status, headers, body } = await route(request).catch(() => data(400, { error: 'The body is not JSON' }));
    response.writeHead(status, headers).end(body);
  });
}
