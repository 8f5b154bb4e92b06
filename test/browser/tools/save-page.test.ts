import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { extractText } from 'unpdf';
import { onBothDrivers } from '../../support/drivers.ts';
import { secretsFileOf } from '../../support/secrets.ts';
import { tempFolder } from '../../support/server.ts';

const [root, outside] = [tempFolder(), tempFolder()];
const auditLog = join(outside, 'audit.jsonl');
const SECRET = 'GHJK"QVWX,YZGH';
const env = { ARC_MCP_FILE_ROOTS: root, ARC_MCP_AUDIT_LOG: auditLog, ARC_MCP_SECRETS: secretsFileOf({ SECRET }) };
const PAGE = `<h1>Café</h1><p style="height: 5000px">${'Words '.repeat(5_000)}</p>
  <section id="end" style="width: 300px; height: 100px"><a href="/help">The end</a></section>`;

onBothDrivers(
  'save_page',
  (app) => {
    const folder = join(root, app.driver);
    let count = 0;
    async function save(extension: string, args = {}) {
      const result = await app.ok('save_page', { path: join(folder, `${++count}.${extension}`), ...args });
      const content = readFileSync(result.path);
      assert.equal(result.bytes, content.length);
      return { ...result, content, written: content.toString() };
    }

    it('writes all of the page, or a selector, as text, Markdown and HTML', async () => {
      await app.open(PAGE);
      assert.match((await save('txt')).written, /^Café\n\n(?:Words ){4999}Words\n\nThe end\n$/);
      assert.match((await save('md')).written, /^# Café.*\[The end\]\(http.*\/help\)\n$/s);
      assert.match(
        (await save('HTML')).written,
        /^<!doctype html>\n<meta charset="utf-8">\n<html>.*Café.*<\/html>\n$/s,
      );
      assert.equal((await save('txt', { selector: '#end' })).written, 'The end\n');
      assert.match((await save('html', { selector: 'a' })).written, />\n<a href="\/help">The end<\/a>\n$/);
    });

    if (!app.devtools) {
      it('writes more Markdown than get_page_content converts', async () => {
        await app.open(`<p>${'<span></span>'.repeat(15_000)}</p><p>The end</p>`);
        const { written, truncated } = await save('md');
        assert.deepEqual([written, truncated], ['The end\n', false]);
      });
    }

    it('writes a picture at its full size', async () => {
      await app.open(PAGE);
      const { content, truncated, scaled } = await save('png');
      const height = await app.read('document.documentElement.scrollHeight');
      assert.deepEqual([content.toString('latin1', 1, 4), content.readUInt32BE(20)], ['PNG', height]);
      assert.deepEqual([truncated, scaled], [false, false]);
      const part = await save('jpg', { selector: '#end' });
      assert.deepEqual([part.content.readUInt16BE(0), part.width, part.height], [0xffd8, 300, 100]);
    });

    it('prints a PDF with DevTools, unless it would hold a secret', async () => {
      await app.open(`${PAGE}<p id="key">${SECRET}</p><form><input name="password" value="tiger"></form>`);
      const path = join(folder, 'refused.pdf');
      if (!app.devtools) {
        assert.match((await app.fails('unsupported', 'save_page', { path })).error, /png.*ARC_MCP_DEVTOOLS/);
        return assert.ok(!existsSync(path));
      }
      const printed = async (args) => (await extractText(new Uint8Array((await save('pdf', args)).content))).text;
      for (const selector of [undefined, 'form']) await app.fails('blocked', 'save_page', { path, selector });
      assert.deepEqual(await printed({ selector: '#end' }), ['The end']);
      await app.read('key.remove(); document.forms[0].remove()');
      assert.match((await printed({})).join(), /^Café.*The end$/s);
    });

    it('writes CSV for a spreadsheet, with formulas as text and secrets masked', async () => {
      const rows = [
        ['=1+1', '-5'],
        ['@Zoë', '-$1,200.50'],
        ['a;b', SECRET],
      ];
      await app.open(`<table>${rows.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`);
      assert.equal((await save('csv')).written, `\ufeff'=1+1,-5\r\n'@Zoë,"-$1,200.50"\r\n"a;b",[hidden]\r\n`);
    });

    it('overwrites only when confirmed, by replacing the file, and is in the audit log', async () => {
      await app.open('First');
      const { path } = await save('txt');
      const before = statSync(path).ino;
      await app.open('Second');
      await app.fails('confirmation_required', 'save_page', { path });
      await app.fails('no_match', 'save_page', { path, confirm: true, selector: '#absent' });
      await app.fails('not_found', 'save_page', { path, confirm: true, selector: 'head' });
      assert.equal(readFileSync(path, 'utf8'), 'First\n');
      await app.ok('save_page', { path, confirm: true });
      assert.equal(readFileSync(path, 'utf8'), 'Second\n');
      assert.notEqual(statSync(path).ino, before);
      assert.deepEqual(
        readdirSync(folder).filter((name) => !/^\d+\.\w+$/.test(name)),
        [],
      );
      const { tool, outcome, origin } = JSON.parse(readFileSync(auditLog, 'utf8').trim().split('\n').at(-1));
      assert.deepEqual([tool, outcome, origin], ['save_page', 'ok', app.site.origin]);
    });

    it('writes nothing outside the file roots, through a link either, and names a bad path', async () => {
      const [links, target] = [join(root, `${app.driver}-links`), tempFolder()];
      mkdirSync(join(links, 'folder.txt'), { recursive: true });
      writeFileSync(join(target, 'kept.txt'), 'Kept');
      symlinkSync(target, join(links, 'out'));
      symlinkSync(join(target, 'kept.txt'), join(links, 'link.txt'));
      symlinkSync(join(target, 'new.txt'), join(links, 'dangling.txt'));
      symlinkSync(join(target, 'new'), join(links, 'dangling'));
      await app.open('Words');
      const inLinks = (...names: string[]) => names.map((name) => `${links}/${name}`);
      for (const path of [
        join(target, 'a.txt'),
        ...inLinks('../../a.txt', 'out/a.txt', 'link.txt', 'dangling.txt', 'dangling/a.txt', '.git/a.txt'),
      ]) {
        await app.fails('blocked', 'save_page', { path, confirm: true });
      }
      for (const path of ['a.txt', ...inLinks('a.exe', 'a', 'folder.txt', `${'a'.repeat(300)}.txt`)]) {
        await app.fails('invalid_arguments', 'save_page', { path, confirm: true });
      }
      await app.fails('invalid_arguments', 'save_page', { path: join(links, 'a.txt'), all_rows: true });
      assert.deepEqual([readdirSync(target), readFileSync(join(target, 'kept.txt'), 'utf8')], [['kept.txt'], 'Kept']);
    });
  },
  { env, reusesTab: true },
);
