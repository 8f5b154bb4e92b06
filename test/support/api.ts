import type { Site } from './site.ts';

export const TOKEN = 'tk9Zq81LmXw04Rv7';
export const SESSION = 'sess7Hq20PzLk4';

/** Routes of a small API. `/login` gives a cookie and a token, and `/me` wants both. */
export function serveApi(site: Site['other']) {
  const json = (response, status: number, body: unknown, headers = {}) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  site.route('/login', (_, response) =>
    json(response, 200, { id: 7, access_token: TOKEN }, { 'set-cookie': `sid=${SESSION}; Path=/; HttpOnly` }),
  );
  site.route('/logout', (_, response) => json(response, 200, {}, { 'set-cookie': 'sid=; Path=/; Max-Age=0' }));
  site.route('/me', ({ headers }, response) => {
    const isKnown = headers.cookie?.includes(SESSION) && headers.authorization === `Bearer ${TOKEN}`;
    json(response, isKnown ? 200 : 401, { name: 'Ada' });
  });
  site.route('/echo', ({ url, headers }, response) =>
    json(response, 200, { seen: [url, headers['x-note'], headers.cookie, site.requests.at(-1)?.body] }),
  );
  site.route('/broken', ({ headers }, response) => json(response, 500, { message: `No: ${headers.authorization}` }));
  site.route('/go', ({ url }, response) => {
    const query = new URL(url, site.origin).searchParams;
    response.writeHead(Number(query.get('status') ?? 302), { location: query.get('to') }).end();
  });
}
