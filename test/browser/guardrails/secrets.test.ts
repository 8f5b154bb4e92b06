import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { Secrets } from '../../../src/privacy/secrets.ts';
import { onBothDrivers } from '../../support/drivers.ts';
import { runCli, tempFolder } from '../../support/server.ts';

const VALUE = 'zebra "7" & é/#1';
const folder = tempFolder();
const auditLog = join(folder, 'audit.jsonl');

function saved(content, name = 'scratch.env') {
  const path = join(folder, name);
  writeFileSync(path, content);
  return path;
}

const secretsFile = saved(`PASS='${VALUE}'\nLOCAL=walrus-9\nLOCAL_ORIGINS=localhost\n`, 'secrets.env');

it('reads a secrets file as editors save it', async () => {
  const secrets = await Secrets.load({
    secretsFile: saved('\ufeffA=one # a comment\r\nexport B = "two#2"\r\n\r\nC=three  \r\n'),
    secretVariables: {},
  });
  assert.equal(secrets.entryFor('{{secret:A}} {{secret:B}} {{ secret: C }}').text, 'one two#2 three');
});

it('does not start on a secrets file that would lose something, and shows no value', async () => {
  const cases = [
    ['KEY=abc#def', /KEY has an unquoted #/],
    ['KEY=#abcdef', /KEY has an unquoted #/],
    ['KEY=abc\nKYE_ORIGINS=example.com', /KYE_ORIGINS/],
    ['KEY=abc\nKEY_ORIGINS=example.com/path', /KEY_ORIGINS/],
    [Buffer.from('\ufeffKEY=abc', 'utf16le'), /UTF-8/],
  ];
  for (const [content, cause] of cases) {
    await assert.rejects(
      Secrets.load({ secretsFile: saved(content), secretVariables: {} }),
      ({ message }) => cause.test(message) && !message.includes('abc'),
    );
  }
  const { exitCode, stderr } = await runCli([], { env: { ARC_MCP_SECRETS: join(folder, 'missing.env') } });
  assert.deepEqual([exitCode, /ARC_MCP_SECRETS/.test(stderr)], [2, true]);
});

onBothDrivers(
  'secrets and the audit log',
  (app) => {
    const isMasked = (reply) => assert.doesNotMatch(reply.text, /zebra|walrus/);

    it('enters a secret, and masks it however the page gives it back', async () => {
      await app.open(`<form><input id="field" name="q" oninput="echo(value)"></form><p id="out"></p><script>
        function echo(value) {
          out.textContent = document.title = [value, JSON.stringify(value), escape(value).replace('%E9', '%c3%a9')].join(' ');
          console.log(value);
          fetch('/search?q=' + encodeURIComponent(value));
        }
      </script>`);
      await app.ok('console_messages');
      isMasked(await app.ok('fill', { selector: '#field', value: '{{secret:PASS}}' }));
      assert.equal(await app.read('field.value'), VALUE);
      for (const tool of ['snapshot', 'get_html', 'get_page_content', 'console_messages', 'list_tabs']) {
        isMasked(await app.ok(tool));
      }
      isMasked(await app.ok('network_requests', { include_query: true }));
      isMasked(await app.ok('fill', { selector: '#field', value: '{{secret:PASS}}', submit: true }));
      await app.until('location.search.includes("zebra")');
    });

    it('is masked in Markdown and HTML where the page emphasises or links a part of it', async () => {
      await app.open(
        '<p><b>walr</b>us-9, wa<mark>lrus</mark>-9, <code>wal</code><a href="/more">rus-9</a> and <b>more</b></p>',
      );
      const { text } = await app.ok('get_page_content', { format: 'markdown' });
      assert.doesNotMatch(text, /wa|us|-9/);
      assert.match(text, /hidden.*\*\*more\*\*/);
      const { html } = await app.ok('get_html', { selector: 'p' });
      assert.doesNotMatch(html, /wa|us|-9/);
      assert.match(html, /<mark>\[hidden\]<\/mark>.*<b>more<\/b>/);
    });

    it('cannot be read a few characters at a time', async () => {
      await app.open(`<p>${VALUE}</p>`);
      let read = '';
      for (let offset = 0; offset !== undefined; ) {
        const page = await app.ok('get_page_content', { offset, max_chars: 3 });
        read += page.text;
        offset = page.nextOffset;
      }
      assert.equal(read, '[hidden]');
      isMasked(await app.ok('snapshot', { max_chars: 6 }));
    });

    it('goes only to its own origins, by any way of entering it', async () => {
      await app.open('<input id="field"><input id="next">');
      const field = { selector: '#field', value: 'x{{secret:LOCAL}}' };
      assert.match((await app.fails('blocked', 'fill', field)).error, /LOCAL_ORIGINS/);
      await app.fails('blocked', 'fill_form', { fields: [field] });
      await app.fails('blocked', 'type', { selector: '#field', text: field.value });
      await app.fails('blocked', 'type', { selector: '#field', text: '\t{{secret:PASS}}' });
      await app.fails('not_found', 'fill', { selector: '#field', value: '{{secret:NOPE}}' });
      assert.equal(await app.read('field.value + next.value'), '');

      const { tab } = await app.ok('open_url', { url: app.site.other.page('<input id="field">') });
      await app.ok('type', { selector: '#field', text: field.value });
      assert.equal(await app.read('field.value', tab.id), 'xwalrus-9');
      assert.equal((await app.call('press_key', { key: 'ControlOrMeta+C' })).ok, false);
    });

    it('keeps scripts and uploads away from it', async () => {
      await app.open('<input id="picker" type="file">');
      await app.fails('blocked', 'execute_javascript', { code: '1' });
      await app.fails('blocked', 'upload_file', { selector: '#picker', paths: [secretsFile] });
      await app.fails('blocked', 'open_url', { url: `file://${secretsFile}` });
      assert.equal(await app.read('picker.files.length'), 0);
    });

    it('logs each changing or refused call, a batch step too, and no value or code', async () => {
      await app.open('<input id="field">');
      writeFileSync(auditLog, '');
      const steps = [{ tool: 'snapshot' }, { tool: 'fill', args: { selector: '#field', value: 'plain words' } }];
      const batch = await app.ok('batch', { steps });
      await app.fails('blocked', 'execute_javascript', { code: '"some code"' });

      const text = readFileSync(auditLog, 'utf8');
      const [fill, script, ...others] = text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert.deepEqual(Object.keys(fill), ['time', 'requestId', 'tool', 'tab', 'origin', 'outcome', 'durationMs']);
      assert.deepEqual(
        [fill.requestId, fill.tool, fill.tab, fill.origin, fill.outcome],
        [batch.raw._meta.requestId, 'fill', app.tabId, app.site.origin, 'ok'],
      );
      assert.deepEqual([script.tool, script.outcome, others], ['execute_javascript', 'blocked', []]);
      assert.doesNotMatch(text, /plain words|some code/);
      assert.equal(statSync(auditLog).mode & 0o777, 0o600);
    });
  },
  { env: { ARC_MCP_SECRETS: secretsFile, ARC_MCP_AUDIT_LOG: auditLog } },
);
