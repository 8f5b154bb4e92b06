import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';
import { blockOn } from './helpers.ts';

useFullChromium();

onBothDrivers('close_own_tabs', (app) => {
  it('closes tabs that loop for ever, now or on leaving, and the tabs after them', async () => {
    const before = await app.tabIds();
    const { other } = app.site;
    await app.open('<script>onpagehide = () => { for (;;); }</script>');
    const { tab } = await app.ok('open_url', { url: other.page('<script>onbeforeunload = () => {}</script>') });
    await app.open('<p>Healthy</p>');
    await app.read(`void setTimeout(() => { ${blockOn(other.page('', { path: '/spin' }))} for (;;); })`, tab.id);
    await eventually(() => other.requestsTo('/spin').length > 0);

    assert.equal((await app.ok('close_own_tabs')).closed, 3);
    assert.deepEqual(await app.tabIds(), before);
  });
});
