import assert from 'node:assert/strict';
import { it } from 'node:test';
import { DIALECTS } from '../../browser/drivers/dialects/suite.ts';
import { onDrivers } from '../../support/drivers.ts';
import { doctor } from './doctor-report.ts';

/** Arc has its own tests. */
const OWN_CHECKS = {
  chrome: ['private windows', 'script results', 'loading tab', 'closed tab'],
  safari: ['same address', 'closing by script', 'error page', 'sandbox'],
  dia: ['pace of scripts', 'script results', 'loading tab', 'closed tab'],
};
const COMMON_CHECKS = ['idle clock', 'input while hidden', 'acting', 'reloading', 'script world', 'other origin'];

onDrivers(
  DIALECTS.filter((name) => name !== 'arc'),
  'doctor --live',
  (app) => {
    const view = async () => {
      const { tabs, windows } = await app.browser.state();
      return { tabs, windows };
    };

    it("tries the dialect's assumptions, and leaves the person's tabs as they were", async () => {
      // On a busy machine, two events in a row are further apart than the gap that the shared suites use.
      if (app.driver === 'dia') await app.browser.set({ scriptGapMs: 90 });
      await app.personOpens('<title>Secret diary</title>', { path: '/secret-diary' });
      const before = await view();
      const { named, text } = await doctor(app.browser.env, '--live');
      assert.deepEqual(named('fail'), [], text);
      const missing = [...COMMON_CHECKS, ...OWN_CHECKS[app.driver]].filter((name) => !named('ok').includes(name));
      assert.deepEqual(missing, [], text);
      assert.deepEqual(await view(), before);
      assert.doesNotMatch(text, /diary/);
    });

    it("gives the browser's own remedy while scripts are off, and still closes its tab", async (test) => {
      const before = await view();
      await app.browser.set({ javascriptSwitchOff: true });
      test.after(() => app.browser.set({ javascriptSwitchOff: false }));
      const { text } = await doctor(app.browser.env, '--live');
      assert.match(text, /"fail".*(?:Allow JavaScript from Apple Events|--enable-applescript-javascript)/);
      assert.deepEqual(await view(), before);
    });
  },
);
