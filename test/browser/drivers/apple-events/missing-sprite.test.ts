import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { eventually } from '../../../support/wait.ts';

/** In a hidden tab, Chromium does not finish loading this until it has been laid out. */
const PAGE = `<p>Orders</p>${['a', 'b'].map((name) => `<svg><use href="/no-sprite.svg#${name}"/></svg>`).join('')}`;

onDrivers(['chrome'], 'a page whose icons name a missing sprite', (app) => {
  it('finishes loading', async () => {
    assert.equal((await app.open(PAGE)).loaded, true);
    assert.equal(await app.read('document.readyState'), 'complete');
  });
});

onDrivers(['arc'], 'such a page, where no script runs during a load', (app) => {
  it('can be read after stop_loading', async () => {
    await app.ok('open_url', { url: app.site.page(PAGE), timeout_ms: 100 });
    await eventually(() => app.site.requestsTo('/no-sprite.svg').length > 0);
    await app.ok('stop_loading');
    assert.match((await app.ok('get_page_content')).text, /Orders/);
  });
});
