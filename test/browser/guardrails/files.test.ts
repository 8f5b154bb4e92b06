import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';

const [root, outside] = [tempFolder(), tempFolder()];
const forbidden = join(outside, 'private.html');
mkdirSync(join(root, '.ssh'));
mkdirSync(`${root}-sibling`);
for (const path of [forbidden, join(root, '.env'), join(root, '.ssh/id'), `${root}-sibling/file`]) {
  writeFileSync(path, '<p>Private words');
}
symlinkSync(forbidden, join(root, 'link.html'));
symlinkSync(outside, join(root, 'folder'));
symlinkSync(join(root, '.env'), join(root, 'env.txt'));

const FORBIDDEN_PATHS = [
  forbidden,
  `${root}/../${basename(outside)}/private.html`,
  `${root}-sibling/file`,
  ...['link.html', 'folder/private.html', '.env', '.ssh/id', 'env.txt'].map((name) => join(root, name)),
];

onBothDrivers(
  'file roots',
  (app) => {
    it('uploads and opens nothing outside them, and no dot-file', async () => {
      await app.open('<input id="picker" type="file">');
      for (const path of FORBIDDEN_PATHS) {
        await app.fails('blocked', 'upload_file', { selector: '#picker', paths: [path] });
        await app.fails('blocked', 'open_url', { url: `file://${path}` });
      }
      await app.fails('blocked', 'open_url', { url: `file://${root}/%2Eenv` });
      assert.equal(await app.read('picker.files.length'), 0);
    });

    it('does not read a file that an allowed one frames or links to', async () => {
      const index = join(root, 'index.html');
      writeFileSync(index, `<a href="file://${forbidden}">On</a><iframe src="file://${forbidden}"></iframe>`);
      const opened = await app.ok('open_url', { url: `file://${index}`, snapshot: true });
      assert.match(opened.snapshot, /link On/);
      const replies = [
        opened,
        await app.fails('blocked', 'screenshot'),
        await app.fails('blocked', 'click', { selector: 'a' }),
      ];
      for (const reply of [...replies, await app.fails('blocked', 'get_page_content')]) {
        assert.doesNotMatch(reply.text, /Private words/);
      }
    });
  },
  { env: { ARC_MCP_FILE_ROOTS: root } },
);
