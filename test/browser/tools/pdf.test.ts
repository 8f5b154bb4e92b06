import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { pdfOf } from '../../support/pdf.ts';
import { secretsFileOf } from '../../support/secrets.ts';
import { tempFolder } from '../../support/server.ts';

// The headless shell has no PDF viewer.
useFullChromium();

const [root, outside] = [tempFolder(), tempFolder()];
const SECRET = 'GHJK-QVWX-YZGH';
const PDF = { 'content-type': 'application/pdf', 'cache-control': 'no-store' };
const env = {
  ARC_MCP_FILE_ROOTS: root,
  ARC_MCP_SECRETS: secretsFileOf({ SECRET }),
  ARC_MCP_BLOCKED_ORIGINS: 'localhost',
};
const terms = await pdfOf(['The terms']);

onBothDrivers(
  'the text of a PDF',
  (app) => {
    const show = (url: string) => app.ok('open_url', { url, new_tab: false, tab_id: app.tabId });
    const read = async (args = {}) => JSON.parse((await app.ok('get_page_content', args)).raw.content[0].text);

    it("is read with the tab's sign-in, in parts, without its secrets, and is saved as it is", async () => {
      const bytes = await pdfOf([`Invoice für Ada\nKey ${SECRET}`, '', 'Total: 12'], { paddingBytes: 1_600_000 });
      const url = app.site.route('/invoice', ({ headers }, response) =>
        headers.cookie === 'user=ada' ? response.writeHead(200, PDF).end(bytes) : response.writeHead(403).end(),
      );
      await app.open('Signed in', { headers: { 'set-cookie': 'user=ada; HttpOnly; SameSite=Strict' } });
      await show(url);
      assert.equal((await app.ok('snapshot')).snapshot, `pdf (get_page_content reads it: ${url})`);
      const first = await read({ max_chars: 24 });
      const requests = app.site.requestsTo('/invoice').length;
      const rest = await read({ offset: first.nextOffset, format: 'markdown' });
      assert.deepEqual([first.text + rest.text, rest.pages], ['Invoice für Ada\nKey [hidden]\n\nTotal: 12', 3]);
      assert.match(rest.note, /no text.*: 2\./);
      assert.equal(app.site.requestsTo('/invoice').length, requests);
      await app.fails('unsupported', 'get_page_content', { format: 'csv' });
      const { path } = await app.ok('save_page', { path: join(root, `${app.driver}.pdf`) });
      assert.ok(readFileSync(path).equals(bytes));
    });

    it('is read where a page embeds it, from its own origin only', async () => {
      const url = app.site.file(terms, 'application/pdf');
      await app.open(`<h1>Legal</h1><iframe src="${url}"></iframe><embed src="${app.site.other.origin}/bank.pdf">`);
      const { text, note } = await read();
      assert.equal(text, 'Legal');
      assert.equal((await read({ selector: /ref=e\d+/.exec(note)[0] })).text, 'The terms');
      await app.fails('blocked', 'get_page_content', { selector: 'embed' });
    });

    it('names the cause when it cannot be read', async () => {
      const [locked, scan] = [await pdfOf(['Private'], { password: 'tiger' }), await pdfOf([''])];
      const answers = [
        ['invalid_file', /encrypted/, (response) => response.writeHead(200, PDF).end(locked)],
        ['invalid_file', /broken/, (response) => response.writeHead(200, PDF).end(terms.subarray(0, 200))],
        ['unsupported', /only pictures/, (response) => response.writeHead(200, PDF).end(scan)],
        [
          'unsupported',
          /25 MB/,
          (response) => response.writeHead(200, { 'content-length': 25_000_001 }).write('%PDF-'),
        ],
        ['invalid_file', /sign-in may have ended/, (response) => response.end('<h1>Sign in</h1>')],
        ['navigation_failed', /answered 410/, (response) => response.writeHead(410).end()],
        [
          'navigation_failed',
          /another origin/,
          (response) => response.writeHead(302, { location: `${app.site.other.origin}/moved` }).end(),
        ],
      ] as const;
      await app.open('Start');
      await show(app.site.route('/changing', (_, response) => response.writeHead(200, PDF).end(terms)));
      for (const [code, cause, answer] of answers) {
        app.site.route('/changing', (_, response) => answer(response));
        assert.match((await app.fails(code, 'get_page_content')).error, cause);
      }
      assert.deepEqual(app.site.other.requestsTo('/moved'), []);
    });

    it('is read from a file inside the file roots only', async () => {
      for (const folder of [root, outside]) writeFileSync(join(folder, 'terms.pdf'), terms);
      const embed = (folder: string) => `<embed src="file://${folder}/terms.pdf">`;
      await app.open(embed(root));
      await app.fails('unsupported', 'get_page_content', { selector: 'embed' });
      writeFileSync(join(root, 'index.html'), embed(outside));
      await show(`file://${root}/index.html`);
      await app.fails('blocked', 'get_page_content');
      await show(`file://${root}/terms.pdf`);
      assert.equal((await read()).text, 'The terms');
    });
  },
  { env, reusesTab: true },
);
