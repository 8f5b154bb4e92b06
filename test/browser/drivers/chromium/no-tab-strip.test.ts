import assert from 'node:assert/strict';
import { it } from 'node:test';
import { startApp } from '../../../support/drivers.ts';
import { headlessShell } from '../../../support/headless-shell.ts';

const skip =
  !headlessShell() && 'it needs the headless shell, which like Chrome before 150 tells nothing of its tab strip';

it('says that the selected tab is unknown where the browser does not tell it', { skip }, async (test) => {
  const app = await startApp(test, 'chromium');
  const tab_id = await app.personOpens('<p>Theirs</p>');
  const unknown = /does not say which tab is selected/;
  assert.match((await app.fails('no_target_tab', 'get_page_content')).error, unknown);
  assert.match((await app.ok('arc_status')).resolvesTo.readOnly.reason, unknown);
  const { tabs } = await app.ok('list_tabs');
  assert.deepEqual([tabs[0].isActive, tabs[1].isActive], [null, null]);
  assert.match((await app.ok('switch_to_tab', { tab_id })).note, /could not be checked/);
  const again = { url: app.site.page('<p>Shown</p>'), new_tab: false, tab_id, activate: true };
  assert.match((await app.ok('open_url', again)).note, /could not be checked/);
});
