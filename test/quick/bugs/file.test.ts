import assert from 'node:assert/strict';
import { createHash, generateKeyPairSync, randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { zipSync } from 'fflate';
import { diff } from '../../../src/bugs/diff.ts';
import { readBugFile, verifyBugFile } from '../../../src/bugs/file.ts';
import { inspect } from '../../../src/bugs/inspect.ts';
import { altered, exchange, page, sampleBug, sampleFile } from '../../bugs/samples.ts';
import { entriesOf, saved } from '../../bugs/shop.ts';
import { tempFolder } from '../../support/server.ts';

const refused = (path: string, message: RegExp) => assert.rejects(readBugFile(path), { code: 'invalid_file', message });
const manifestOf = (path: string) => JSON.parse(entriesOf(path)['manifest.json']);
const sha256 = (content) => createHash('sha256').update(content).digest('hex');
const keys = generateKeyPairSync('ed25519');

/** As its author could have made it: with a manifest that matches. */
function forged(path: string, name: string, text: string) {
  const manifest = manifestOf(path);
  manifest.entries[name] = sha256(text);
  return altered(path, { [name]: text, 'manifest.json': JSON.stringify(manifest) });
}

function withDeclaredSize(size: number, content: Uint8Array) {
  const zip = Buffer.from(zipSync({ 'manifest.json': content }));
  zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
  return saved('sized.bug', zip);
}

test('a file lists the hash of each entry, and gives text and binary bodies back', async () => {
  const bytes = Buffer.from([0x89, 0xff, 0, 0xfe]);
  const exchanges = [page('/', 'é€😀'), exchange('/a.png?size=2', bytes, { method: 'POST', requestBody: bytes })];
  const path = await sampleFile({ exchanges });
  const { 'manifest.json': _, ...others } = entriesOf(path);
  const hashes = Object.entries(others).map(([name, content]) => [name, sha256(content)]);
  assert.deepEqual(manifestOf(path).entries, Object.fromEntries(hashes));

  const { log } = JSON.parse(others['network.har']);
  assert.equal(log.version, '1.2');
  assert.deepEqual(log.entries[1].request.queryString, [{ name: 'size', value: '2' }]);
  assert.equal(log.entries[1].response.content.encoding, 'base64');
  const [text, binary] = (await readBugFile(path)).exchanges;
  assert.deepEqual([text.body.toString(), binary.body, binary.requestBody], ['é€😀', bytes, bytes]);
});

test('a signature fails for any entry that is changed, added or missing', async () => {
  const path = await sampleFile({}, keys.privateKey);
  assert.equal((await verifyBugFile(path, keys.publicKey)).valid, true);
  const problemsOf = async (other: string) => (await verifyBugFile(other)).problems;
  for (const name of Object.keys(manifestOf(path).entries)) {
    assert.deepEqual(await problemsOf(altered(path, { [name]: '[]' })), [`${name} was changed`]);
    assert.deepEqual(await problemsOf(altered(path, { [name]: undefined })), [`${name} is missing`]);
  }
  assert.deepEqual(await problemsOf(altered(path, { 'extra.txt': '' })), ['extra.txt was added']);
  assert.deepEqual(await problemsOf(altered(path, { 'signature.json': undefined })), ['it is not signed']);
  for (const other of [forged(path, 'outline.txt', 'other'), altered(path, { 'signature.json': '{' })]) {
    assert.deepEqual(await problemsOf(other), ['the signature does not match manifest.json']);
  }
  const stranger = generateKeyPairSync('ed25519').publicKey;
  assert.deepEqual((await verifyBugFile(path, stranger)).problems, ['it was signed with another key']);
});

test('sizes, counts and names are refused before anything is inflated', async () => {
  const empty = new Uint8Array();
  await refused(withDeclaredSize(129_000_000, randomBytes(200_000)), /limit of 128 MB/);
  await refused(withDeclaredSize(10, new Uint8Array(5_000_000)), /not of the size that it declares/);
  const many = Object.fromEntries(Array.from({ length: 33 }, (_, index) => [`e${index}`, empty]));
  await refused(saved('many.bug', zipSync(many)), /limit of 32 entries/);
  await refused(saved('up.bug', zipSync({ '../flow.json': empty })), /not a plain entry name/);
  const twice = Buffer.from(zipSync({ 'a.json': empty, 'b.json': empty })).toString('latin1');
  await refused(saved('twice.bug', Buffer.from(twice.replaceAll('b.json', 'a.json'), 'latin1')), /a\.json twice/);
});

test('a file that cannot be used is refused with its cause', async () => {
  const path = await sampleFile();
  await refused(saved('text.bug', 'This is no zip, though it is long enough to be one.'), /not a usable bug file/);
  await refused(saved('empty.bug', ''), /bug file/);
  await refused(tempFolder(), /not a file/);
  await assert.rejects(readBugFile(`${path}.gone`), { code: 'not_found' });
  await refused(altered(path, { 'manifest.json': undefined }), /no manifest\.json/);
  await refused(altered(path, { 'manifest.json': '{"version": 2}' }), /has version 2/);
  await refused(altered(path, { 'outline.txt': 'other' }), /outline\.txt was changed/);
  await refused(forged(path, 'network.har', '{"log": {'), /network\.har .* line 1/);
  const steps = [{ tool: 'open_url' }, { tool: 'bug' }];
  await refused(forged(path, 'flow.json', JSON.stringify({ version: 1, name: 'a', steps })), /bug cannot be a step/);
});

test('diff names the steps, failure, requests, messages and versions that differ', async () => {
  const a = await sampleBug({
    exchanges: [exchange('/pay', '', { status: 500 }), exchange('/old'), exchange('/price?_=1700000000001', '1')],
    console: [{ level: 'error', text: 'Boom' }],
  });
  assert.equal(diff(a, a).same, true);
  const b = await sampleBug({
    steps: [{ tool: 'click', args: { selector: '#pay' } }],
    failure: { failedIndex: 2, code: 'no_match', error: 'Nothing matches.' },
    exchanges: [exchange('/pay'), exchange('/new'), exchange('/price?_=1700000000999', '2')],
  });
  b.about.browser.version = 'Chrome/2.0';
  const { steps, failure, requests, console: messages, versions } = diff(a, b);
  assert.deepEqual(steps, { added: ['click {"selector":"#pay"}'] });
  assert.deepEqual([failure.a.code, failure.b.code], ['expectation_failed', 'no_match']);
  assert.deepEqual(requests, {
    removed: ['GET /old'],
    added: ['GET /new'],
    changed: ['GET /pay: 500 -> 200', 'GET /price?_=*: another body'],
  });
  assert.deepEqual(messages, { removed: ['error: Boom'] });
  assert.deepEqual(versions, [{ what: 'browser', a: 'chromium (Chrome/1.0)', b: 'chromium (Chrome/2.0)' }]);
});

test('a summary says so when it cuts the list of what was not recorded', async () => {
  const missing = Array.from({ length: 21 }, (_, index) => `Gap ${index}.`);
  const summary = inspect(await sampleBug({ about: { missing } }));
  assert.deepEqual([summary.missing.length, summary.truncated], [20, true]);
});
