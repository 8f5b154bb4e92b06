import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { unzipSync } from 'fflate';
import { open, sees, step, workspace } from '../../flows/shop.ts';
import { DRIVERS } from '../../support/driver-list.ts';
import { startServer, tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

/** No file but the page itself may hold a value whole, so each is put together in the page. */
const SIGN_IN = `<body><script>const [a, b, c, d] = [1, 2, 3, 4].map((number) => 'kept' + (4710 + number) + 'value');
  Object.assign(localStorage, { a, view: 'dashboard' }); sessionStorage.b = JSON.stringify({ b }); document.cookie = 'c=' + c;
  const opening = indexedDB.open('auth');
  opening.onupgradeneeded = () => opening.result.createObjectStore('tokens').put(d, 'd');
  opening.onsuccess = () => document.body.append('Signed in')</script>`;
const TELLING = `<p></p><select><option>None</select><script>document.querySelector('p').textContent = localStorage.a;
  document.querySelector('select').add(new Option(localStorage.a));
  indexedDB.open('auth').onsuccess = ({ target }) => {
    target.result.transaction('tokens').objectStore('tokens').get('d').onsuccess = ({ target: { result } }) => {
      console.error(localStorage.a, sessionStorage.b, result, document.cookie, localStorage.view);
      fetch('/gone/' + localStorage.a + '/' + result).then(() => document.body.append('Done ' + document.cookie));
    };
  }</script>`;

function textsIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => {
    const bytes = readFileSync(join(parentPath, name));
    return { name, text: String(name.endsWith('.bug') ? Buffer.concat(Object.values(unzipSync(bytes))) : bytes) };
  });
}

describe("a setup's cookies and storage that a page logs, shows or requests are not stored", () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());

  for (const browser of ['contexts of their own', 'a kept profile', 'arc', 'chrome', 'dia', 'safari']) {
    it(`with ${browser}`, { skip: DRIVERS[browser]?.whyMissing?.() }, async (test) => {
      const { env, folder, write } = workspace();
      const standIn = await DRIVERS[browser]?.start({});
      const profile = browser === 'a kept profile' ? { ARC_MCP_PROFILE: tempFolder() } : {};
      const server = await startServer({ ...standIn?.env, ...env, ...profile });
      test.after(() => server.stop().then(() => standIn?.stop()));

      const signIn = [open(site.page(SIGN_IN)), sees('Signed in', 5_000)];
      const telling = site.page(TELLING);
      const done = sees('Done', 5_000);
      const save = step('get_page_content', { selector: 'p' }, { saveAs: { A: 'text' } });
      const useSaved = [save, step('select_option', { selector: 'select', option: '{{A}}' })];
      // The setup ends on another page than the one that had the values.
      write('sign-in', [...signIn, step('open_url', { url: 'about:blank', new_tab: false })]);
      write('passes', [open(telling), done, ...useSaved], { setup: 'sign-in' });
      write('fails', [open(telling), done, sees('Never')], { setup: 'sign-in' });
      write('half', [...signIn, step('open_url', { url: telling, new_tab: false }), done, sees('Never')]);
      write('skipped', [open(telling)], { setup: 'half' });

      const { results } = await server.ok('run_flows', { names: ['fails', 'passes', 'skipped'] });
      const statuses = Object.fromEntries(results.map(({ name, status }) => [name, status]));
      assert.deepEqual(statuses, { fails: 'failed', passes: 'passed', skipped: 'failed', half: 'failed' });
      const files = textsIn(folder);
      assert.equal(files.filter(({ name }) => name.endsWith('.bug')).length, 2);
      assert.match(files.find(({ name }) => name === '0.json').text, /Done c=\[hidden\]/);
      assert.deepEqual(
        files.filter(({ text }) => /kept471/.test(text)).map(({ name }) => name),
        [],
      );
      if (!standIn) assert.match(JSON.stringify(results[0].failure), /\[hidden\].*c=\[hidden\] dashboard/);
    });
  }
});
