import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { readSettings } from '../../../src/core/settings.ts';
import { browserNamed } from '../../../src/drivers/browsers.ts';

describe('the settings that choose a browser', () => {
  it('turn DevTools on where there are no Apple Events', () => {
    assert.equal(readSettings({}).devtools, process.platform !== 'darwin');
    assert.equal(readSettings({ ARC_MCP_DEVTOOLS: '0' }).devtools, false);
    assert.equal(readSettings({ ARC_MCP_OSASCRIPT: 'osascript' }).devtools, false);
    assert.equal(readSettings({ ARC_MCP_OSASCRIPT: 'osascript', ARC_MCP_DEVTOOLS: '1' }).devtools, true);
  });

  it('refuse a bad value by its name', () => {
    const bad = { ARC_MCP_IDLE_MS: ['-1', '1.5', '2s', '1e3', '9999999999'], ARC_MCP_APP: ['/Arc.app', 'A\nrc'] };
    for (const [variable, values] of Object.entries(bad)) {
      for (const value of values) assert.throws(() => readSettings({ [variable]: value }), new RegExp(variable));
    }
    assert.deepEqual([readSettings({}).idleMs, readSettings({ ARC_MCP_IDLE_MS: '0' }).idleMs], [1500, 0]);
  });

  it("put another app in a browser's place, by its name or its bundle id", () => {
    const namesOf = (app) => {
      const { name, appName, bundleId } = browserNamed('chrome', readSettings({ ARC_MCP_APP: app }).app);
      return [name, appName, bundleId];
    };
    for (const app of ['Chrome Canary', 'Google Chrome Canary.app', 'com.google.chrome.canary']) {
      assert.deepEqual(namesOf(app), ['chrome', 'Google Chrome Canary', 'com.google.Chrome.canary']);
    }
    assert.deepEqual(namesOf('Thorium'), ['chrome', 'Thorium', undefined]);
    assert.deepEqual(namesOf('org.example.app'), ['chrome', 'org.example.app', 'org.example.app']);
  });
});
