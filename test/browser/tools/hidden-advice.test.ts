import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';

onDrivers(['chrome', 'dia', 'safari'], 'the advice for a page that waits to be shown', (app) => {
  it('offers a dedicated window only where the tab is drawn in it', async () => {
    await app.open('<p>Waiting</p>');
    const { error } = await app.fails('expectation_failed', 'expect', { text: 'Shown', timeout_ms: 0 });
    assert.match(error, app.driver === 'chrome' ? /dedicated the browser draws it/ : /dedicated does not/);
  });
});
