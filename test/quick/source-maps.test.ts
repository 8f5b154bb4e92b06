import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { parseOriginRule } from '../../src/core/origins.ts';
import { TabLog } from '../../src/drivers/log.ts';
import { FileRoots } from '../../src/session/file-roots.ts';
import { SourceMaps } from '../../src/tab/source-maps/source-maps.ts';
import { cartBundle } from '../support/bundles.ts';
import { tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';

const { script, map } = cartBundle();
const MAPPED = /^\s*at totalOf \(src\/cart\.ts:2:\d+\)\n.*\(src\/cart\.ts:4:\d+\)$/;
const OPEN = { 'access-control-allow-origin': '*' };

/** The script's own frames, as V8 writes them. */
function stackAt(url, code = script) {
  try {
    runInNewContext(`${code}\ncheck()`, {}, url);
  } catch (error) {
    return error.stack
      .match(/^ +at .*/gm)
      .slice(0, 2)
      .join('\n');
  }
}

describe('source maps', () => {
  let site;
  let count = 0;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());

  const serve = (body, headers = {}, host = site) => host.file(body, 'text/plain', { path: `/${++count}.js`, headers });
  const scriptFor = (address, headers = {}, host = site) =>
    serve(`${script}//# sourceMappingURL=${address}\n`, headers, host);
  const redirectTo = (location) =>
    site.route(`/${++count}`, (_, response) => response.writeHead(302, { location }).end());
  const requestsTo = (url, host = site) => host.requestsTo(new URL(url).pathname).length;
  const entryOf = (stack, source = site.origin, time = 2) => ({
    level: 'error',
    text: 'Uncaught',
    count: 1,
    stack,
    source,
    time,
  });

  function logOf(...requests) {
    const log = new TabLog();
    for (const request of requests) log.addRequest({ type: 'script', status: 200, time: 1, ...request });
    return log;
  }

  async function mapped(url, { stack = stackAt(url), rules = {}, log = logOf({ url }), source = site.origin } = {}) {
    return (await new SourceMaps(rules).apply([entryOf(stack, source)], log))[0].stack;
  }

  const assertUnchanged = async (url, options?) => assert.equal(await mapped(url, options), stackAt(url));

  it('finds a map by a comment, a header, a data: address or a redirect', async () => {
    const mapUrl = serve(map);
    const urls = [
      scriptFor(new URL(mapUrl).pathname.slice(1)),
      serve(`${script}/*# sourceMappingURL=${mapUrl}*/\r\n`),
      serve(script, { sourcemap: mapUrl }),
      serve(script, { 'x-sourcemap': mapUrl }),
      scriptFor(`data:application/json;charset=utf-8;base64,${btoa(map)}`),
      scriptFor(`data:application/json,${encodeURIComponent(map)}`),
      scriptFor(redirectTo(mapUrl)),
      scriptFor(serve(`\ufeff${map.replaceAll('\n', '\r\n')}`)),
      scriptFor(serve(`)]}'\n${map}`)),
      `${scriptFor(mapUrl)}?v=1`,
    ];
    for (const url of urls) assert.match(await mapped(url), MAPPED, url);
  });

  it('reads an index map', async () => {
    const sections = [{ offset: { line: 2, column: 0 }, map: JSON.parse(map) }];
    const url = serve(`\n\n${script}`, { sourcemap: serve(JSON.stringify({ version: 3, sections })) });
    assert.match(await mapped(url, { stack: stackAt(url, `\n\n${script}`) }), MAPPED);
  });

  it("keeps WebKit's format, and the lines that are no frames", async () => {
    const url = scriptFor(serve(map));
    const [place] = stackAt(url).match(/http[^)]*/);
    const stack = `TypeError: no\nt@${place}\nforEach@[native code]\nglobal code@${place}\n${place}`;
    const lines = (await mapped(url, { stack })).replaceAll(/src\/cart\.ts:2:\d+/g, 'HERE').split('\n');
    assert.deepEqual(lines, ['TypeError: no', 't@HERE', 'forEach@[native code]', 'global code@HERE', '@HERE']);
  });

  it('leaves the stack as it was where a map is missing, broken or past a limit', async () => {
    const changed = (change) => serve(JSON.stringify({ ...JSON.parse(map), ...change }));
    const far = { version: 3, sections: [{ offset: { line: 1e9, column: 0 }, map: JSON.parse(map) }] };
    const addresses = [
      '/missing.map',
      'http://[',
      serve('<h1>Sign in</h1>'),
      serve(map.slice(0, 80)),
      changed({ mappings: '!!' }),
      changed({ sources: ['a\nat forged'] }),
      changed({ mappings: JSON.parse(map).mappings + ';'.repeat(500_000) }),
      serve(JSON.stringify(far)),
      serve(map + ' '.repeat(30_000_000)),
      redirectTo(redirectTo(redirectTo(redirectTo(serve(map))))),
    ];
    for (const address of addresses) await assertUnchanged(scriptFor(address));
    await assertUnchanged(serve(script));
  });

  it('reads another origin only if the page ran a script from it, and CORS allows', async () => {
    const { other } = site;
    const elsewhere = serve(map, OPEN, other);
    await assertUnchanged(scriptFor(elsewhere));
    await assertUnchanged(scriptFor(redirectTo(elsewhere)));
    const url = scriptFor(elsewhere, OPEN, other);
    await assertUnchanged(url, { log: logOf() });
    await assertUnchanged(url, { log: logOf({ url, type: 'fetch' }) });
    await assertUnchanged(url, { log: logOf({ url, status: undefined }) });
    await assertUnchanged(url, { rules: { origins: { allowed: [], blocked: [parseOriginRule('localhost')] } } });
    assert.deepEqual([requestsTo(url, other), requestsTo(elsewhere, other)], [0, 0]);
    assert.match(await mapped(url), MAPPED);
    await assertUnchanged(scriptFor(serve(map, {}, other), OPEN, other));
  });

  it('does not request a document again', async () => {
    const url = site.page('<script></script>');
    await assertUnchanged(url, { log: logOf({ url, type: 'document' }) });
    assert.equal(requestsTo(url), 0);
  });

  it('reads local files only for a local page, and only inside the file roots', async () => {
    const folder = tempFolder();
    const root = join(folder, 'root');
    mkdirSync(root);
    const roots = new FileRoots({ fileRoots: [root], stateDir: tempFolder() });
    const rules = { checkFileUrl: (url) => roots.admitUrl(url) };
    const save = (name, text) => {
      writeFileSync(join(root, name), text);
      return pathToFileURL(join(root, name)).href;
    };
    const [inside, outside] = [save('a.map', map), save('../b.map', map)];
    const local = { rules, source: 'file://' };
    assert.match(await mapped(save('a.js', `${script}//# sourceMappingURL=a.map`), local), MAPPED);
    await assertUnchanged(save('b.js', `${script}//# sourceMappingURL=${outside}`), local);
    await assertUnchanged(scriptFor(inside), { rules });
  });

  it('reads a script once, and again when it has been built anew', async () => {
    const maps = new SourceMaps({});
    const mapUrl = serve(map);
    const url = scriptFor(mapUrl);
    const log = logOf({ url, responseHeaders: { ETag: '1' } });
    const [seen, unseen] = [entryOf(stackAt(url)), entryOf(stackAt(url))];
    await maps.apply([seen], log);
    await maps.apply([entryOf(stackAt(url))], log);
    assert.deepEqual([requestsTo(url), requestsTo(mapUrl)], [1, 1]);

    site.file(cartBundle('src/basket.ts').map, 'text/plain', { path: new URL(mapUrl).pathname });
    log.addRequest({ url, type: 'script', status: 200, time: 3, responseHeaders: { ETag: '2' } });
    const stacks = (await maps.apply([seen, unseen, entryOf(stackAt(url), site.origin, 4)], log)).map(
      ({ stack }) => stack,
    );
    assert.match(stacks[0], MAPPED);
    assert.equal(stacks[1], stackAt(url));
    assert.match(stacks[2], /src\/basket\.ts:2/);
  });

  it('reads ten scripts for one reply, those of the newest errors', async () => {
    const urls = Array.from({ length: 12 }, () => scriptFor(serve(map)));
    await new SourceMaps({}).apply(
      urls.map((url) => entryOf(stackAt(url))),
      logOf(),
    );
    assert.deepEqual(
      urls.map((url) => requestsTo(url)),
      [0, 0, ...Array(10).fill(1)],
    );
  });
});
