import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { createGist, downloadGist, gistFilesOf } from '../../../src/bugs/sharing/gist.ts';
import { GitHub } from '../../../src/bugs/sharing/github.ts';
import { readSettings } from '../../../src/core/settings.ts';
import { answer, startGists, TOKEN } from '../../support/gists.ts';
import { deadOrigin } from '../../support/site.ts';

const PART = 'part-1-of-1.bug.base64';
const filesOf = (zip: Buffer) => gistFilesOf({ path: 'a.bug', zip });

async function setUp(t) {
  const gists = await startGists(t);
  const github = (env = {}) => new GitHub(readSettings(env), { ...gists.env, ...env });
  return {
    ...gists,
    github,
    upload: (zip = randomBytes(10), env = {}) =>
      createGist(github(env), { description: 'A', public: false, files: filesOf(zip) }),
    download: async (address: string, env = {}) => (await downloadGist(github(env), address)).zip,
  };
}

test('a file comes back the same: inline, truncated, or in parts; and raw_url gets no token', async (t) => {
  const { site, upload, download } = await setUp(t);
  for (const [bytes, rawRequests] of [
    [1_000, 0],
    [1_500_000, 1],
    [8_000_000, 3],
  ]) {
    const zip = randomBytes(bytes);
    assert.ok(zip.equals(await download((await upload(zip)).url)), `${bytes} bytes`);
    assert.equal(site.other.requests.length, rawRequests);
  }
  assert.ok(!JSON.stringify(site.other.requests).includes(TOKEN));
  assert.throws(() => filesOf(Buffer.alloc(30_000_001)), /a\.bug is over the limit of 30 MB/);
});

test('an address gives only an id and a revision, which the configured API is asked for', async (t) => {
  const { site, add, download } = await setUp(t);
  const zip = randomBytes(300);
  const gist = add({ [PART]: { content: filesOf(zip)[PART].content.replaceAll('\n', '\r\n') } });
  const host = site.other.origin;
  for (const path of ['gist/ada/ID', 'gist/ID/', 'gist/abc/ID#file-a', 'gist/ID.git', 'api/v3/gists/ID']) {
    assert.deepEqual(await download(`${host}/${path.replace('ID', gist.id)}`), zip, path);
  }
  assert.deepEqual(await download(`${site.origin}/ada/${gist.id}`), zip);
  const revision = 'a'.repeat(40);
  site.route(`/api/v3/gists/${gist.id}/${revision}`, (_, response) =>
    answer(response, 200, add(filesOf(zip.subarray(1)))),
  );
  for (const path of [`ada/${gist.id}/${revision}`, `${gist.id}/${revision}`]) {
    assert.deepEqual(await download(`${host}/gist/${path}`), zip.subarray(1));
  }
  await assert.rejects(download(`${host}/files/a.bug`), /not a gist's address/);
  assert.deepEqual(site.other.requests, []);
});

test('a gist that cannot give a whole file is refused with the cause', async (t) => {
  const { site, add, download } = await setUp(t);
  const text = (content: string) => ({ content });
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`${index}.txt`, text('a')]));
  const cutOff = add({ [PART]: text('A'.repeat(2e6)) });
  cutOff.files[PART].raw_url = site.other.file('AAAA', 'text/plain');
  const understated = add({ [PART]: text('A'.repeat(11e6)) });
  understated.files[PART].size = 5;
  for (const [gist, cause] of [
    [add({ 'notes.md': text('Hello') }), /no file that `bug share` wrote/],
    [add({ 'part-1-of-2.bug.base64': text('AAAA') }), /no part-2-of-2/],
    [add({ 'part-1-of-99.bug.base64': text('AAAA') }), /limit of 5 parts/],
    [add({ [PART]: text('<html>') }), /not base64/],
    [add({ [PART]: text('A'.repeat(11e6)) }), /over the 10 MB/],
    [add({ ...many, [PART]: text('AAAA') }), /more files than GitHub lists/],
    [cutOff, /only part of/],
    [understated, /over the limit of 10 MB/],
  ]) {
    await assert.rejects(download(gist.html_url), { code: 'invalid_file', message: cause });
  }
  await assert.rejects(download(`${site.origin}/gist/ada/abc`), { code: 'not_found', message: /404.*deleted/ });
});

test('a redirect takes no token away, no upload follows one, and origin rules hold at each hop', async (t) => {
  const { site, add, upload, download } = await setUp(t);
  const redirect = (location: string) => (_, response) => response.writeHead(307, { location }).end();
  const gist = add(filesOf(randomBytes(1e6)));
  site.route(
    '/api/v3/gists/abc',
    redirect(site.other.route('/away', redirect(`${site.origin}/api/v3/gists/${gist.id}`))),
  );
  const moved = `${site.origin}/gist/abc`;
  for (const env of [{ ARC_MCP_BLOCKED_ORIGINS: 'localhost' }, { ARC_MCP_ALLOWED_ORIGINS: '127.0.0.1' }]) {
    for (const address of [moved, gist.html_url]) await assert.rejects(download(address, env), { code: 'blocked' });
  }
  site.route('/api/v3/gists', redirect(`${site.other.origin}/gists`));
  await assert.rejects(upload(), /307.*follows no redirect/);
  assert.deepEqual(site.other.requests, []);

  site.requests.length = 0;
  await download(moved);
  const tokensAt = ({ requests }) => requests.map(({ headers }) => 'authorization' in headers);
  assert.deepEqual([site, site.other].map(tokensAt), [
    [true, false],
    [false, false],
  ]);
  site.route('/api/v3/gists/abc', redirect('/api/v3/gists/abc'));
  await assert.rejects(download(moved), /more than 5 times/);
});

test('each refusal says what to do, and none shows the token', async (t) => {
  const { site, upload, github } = await setUp(t);
  await assert.rejects(
    upload(undefined, { GITHUB_TOKEN: 'old-token' }),
    /401 \(Bad credentials\).*wrong or has expired/,
  );
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1800000000' };
  for (const [status, body, headers, message] of [
    [403, { message: 'Resource not accessible by integration' }, {}, /workflow's own token/],
    [404, { message: 'Not Found' }, {}, /gist scope/],
    [
      422,
      { message: 'Validation Failed', errors: [{ message: 'contents are too large' }] },
      {},
      /contents are too large/,
    ],
    [403, { message: 'API rate limit exceeded' }, spent, /try again after 2027-01-15T08:00/],
    [429, {}, { 'retry-after': '30' }, /try again in 30 s/],
    [403, { message: 'You have exceeded a secondary rate limit' }, {}, /in a minute/],
    [502, { message: `Failed for ${TOKEN}` }, {}, /Failed for \[hidden\].*Look at your gists/],
    [200, {}, {}, /does not describe a gist/],
  ]) {
    site.route('/api/v3/gists', (_, response) => answer(response, status, body, headers));
    await assert.rejects(upload(), { message });
  }
  site.route('/api/v3/gists', (request) => request.socket.destroy());
  await assert.rejects(upload(), { code: 'outcome_unknown' });
  await assert.rejects(upload(undefined, { GITHUB_API_URL: await deadOrigin() }), { code: 'navigation_failed' });
  for (const env of [
    { GITHUB_TOKEN: `${TOKEN}\nmore` },
    { GITHUB_API_URL: site.origin.replace('//', `//a:${TOKEN}@`) },
  ]) {
    assert.throws(
      () => github(env),
      ({ code, message }) => code === 'invalid_arguments' && !message.includes(TOKEN),
    );
  }
});
