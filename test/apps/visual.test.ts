import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';
import { open, step, workspace } from '../flows/shop.ts';
import { onEveryEngine } from '../support/drivers.ts';
import { runCli } from '../support/server.ts';
import { startGitea } from './servers/gitea.ts';

const PAGES = ['/user/login', '/explore/users'];
let gitea;
before(async () => {
  gitea = await startGitea();
});
after(() => gitea?.stop());

onEveryEngine('visual checks on Gitea', (app) => {
  it('finds an image without a text that was planted among its own violations', async (test) => {
    const rulesNow = async () => {
      const { actual } = await app.call('expect', { accessible: true, timeout_ms: 0 });
      return actual?.violations.map(({ id }) => id) ?? [];
    };
    const { tab } = await app.ok('open_url', { url: gitea.origin + PAGES[0] });
    const own = await rulesNow();
    test.diagnostic(`Its own: ${own}`);
    await app.read(`void document.querySelector('form').append(new Image(9, 9))`, tab.id);
    assert.deepEqual(await rulesNow(), [...own, 'image-alt'].sort());
  });

  it('matches its own pictures run after run, and not once a field has text', async () => {
    const { env, write } = workspace();
    const run = (...args) => runCli(['run', ...args], { env: { ...env, ...app.browser.env } });
    const looksRight = (index) => step('expect', { selector: '.page-content', screenshot: `${index}.png` });
    write(
      'pages',
      PAGES.flatMap((path, index) => [open(gitea.origin + path), looksRight(index)]),
    );
    for (const flags of [['--update-screenshots'], [], [], []]) {
      const { exitCode, stdout } = await run('pages', ...flags);
      assert.equal(exitCode, 0, stdout);
    }
    const typing = step('fill', { selector: '#user_name', value: 'a' });
    write('typed', [open(gitea.origin + PAGES[0]), typing, looksRight(0)]);
    assert.match((await run('typed')).stdout, /differs from .*0\.png/);
  });
});
