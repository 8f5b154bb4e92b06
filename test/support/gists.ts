import { randomBytes } from 'node:crypto';
import { startSite } from './site.ts';

export const TOKEN = 'mock-token-7f3a9c1d5e2b8a4f';
const MAX_INLINE_BYTES = 1_048_576;
const MAX_RAW_BYTES = 10_485_760;
const MAX_FILES_LISTED = 300;

export const answer = (response, status: number, body: object, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/**
 * GitHub's gist API on loopback, below a path as on an Enterprise Server. It inlines 1 MB of a file, and serves up to
 * 10 MB of it from another origin. It lists 300 files.
 */
export async function startGists(test) {
  const site = await startSite();
  test.after(() => site.stop());

  function describeFile(id: string, filename: string, content: string) {
    const size = Buffer.byteLength(content);
    const raw_url = site.other.file(content.slice(0, MAX_RAW_BYTES), 'text/plain', { path: `/raw/${id}/${filename}` });
    return { filename, size, raw_url, truncated: size > MAX_INLINE_BYTES, content: content.slice(0, MAX_INLINE_BYTES) };
  }

  /** Makes a gist, which a test may then change. */
  function add(given: Record<string, { content: string }>) {
    const id = randomBytes(16).toString('hex');
    const all = Object.entries(given).map(([name, { content }]) => [name, describeFile(id, name, content)]);
    const files = Object.fromEntries(all.slice(0, MAX_FILES_LISTED));
    const gist = { id, html_url: `${site.origin}/gist/ada/${id}`, files, truncated: all.length > MAX_FILES_LISTED };
    site.route(`/api/v3/gists/${id}`, (_, response) => answer(response, 200, gist));
    return gist;
  }

  const posts = () => site.requestsTo('/api/v3/gists').map(({ body }) => JSON.parse(body));
  site.route('/api/v3/gists', ({ headers }, response) => {
    if (!headers['user-agent']) return answer(response, 403, { message: 'A User-Agent header is required' });
    if (headers.authorization !== `Bearer ${TOKEN}`) return answer(response, 401, { message: 'Bad credentials' });
    const { files = {} } = posts().at(-1);
    const isValid = Object.keys(files).length > 0 && Object.values(files).every(({ content }) => content?.trim());
    if (isValid) return answer(response, 201, add(files));
    const errors = [{ resource: 'Gist', code: 'missing_field', field: 'files' }];
    return answer(response, 422, { message: 'Validation Failed', errors });
  });
  return { site, add, posts, env: { GITHUB_API_URL: `${site.origin}/api/v3`, GITHUB_TOKEN: TOKEN } };
}
