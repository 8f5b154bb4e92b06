import assert from 'node:assert/strict';
import { it } from 'node:test';
import { readSettings } from '../../../src/core/settings.ts';
import { OwnTabs } from '../../../src/session/own-tabs.ts';
import { OwnershipFile } from '../../../src/session/ownership-file.ts';
import { tempFolder } from '../../support/server.ts';

it('a tab that arrives after its session has ended is stale too', async () => {
  const file = new OwnershipFile(readSettings({ ARC_MCP_STATE_DIR: tempFolder() }), 'chromium');
  const tabs = new OwnTabs('session', file);
  await tabs.add('early');
  await tabs.markEnded();
  await tabs.add('late');
  assert.deepEqual([...(await file.staleTabIds())], ['early', 'late']);
});

it('loses none of 200 tabs that eight sessions record at once', async () => {
  const settings = readSettings({ ARC_MCP_STATE_DIR: tempFolder() });
  const newFile = () => new OwnershipFile(settings, 'chromium');
  async function recordTabs(sessionId: string) {
    const tabs = new OwnTabs(sessionId, newFile());
    for (let count = 0; count < 25; count++) await tabs.add(`${sessionId}-${count}`);
    await tabs.markEnded();
    return tabs.ids;
  }
  const ids = (await Promise.all([...'abcdefgh'].map(recordTabs))).flat();
  assert.equal(ids.length, 200);
  assert.deepEqual([...(await newFile().staleTabIds())].sort(), ids.sort());
});
