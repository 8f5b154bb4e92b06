import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { ToolError } from '../../../src/core/errors.ts';
import { readSettings } from '../../../src/core/settings.ts';
import { Secrets } from '../../../src/privacy/secrets.ts';
import { Host } from '../../../src/session/host.ts';
import { Session } from '../../../src/session/session.ts';
import { callTool } from '../../../src/tools/pipeline.ts';
import { Registry } from '../../../src/tools/registry.ts';
import { serverEnv } from '../../support/server.ts';

/** Closes the tabs A, B and C in a browser where closing B fails with `code`. No browser here refuses on demand. */
async function closeAllWhenSecondFails(code) {
  const open = new Set(['A', 'B', 'C']);
  const driver = {
    name: 'chromium',
    listTabs: async () => ({ tabs: [...open].map((id) => ({ id, title: id, url: 'about:blank' })), isComplete: true }),
    async closeTab(id) {
      if (id === 'B') throw new ToolError(code, 'It is still there.');
      open.delete(id);
    },
  };
  const settings = readSettings(serverEnv());
  const session = new Session(new Host(settings, driver, new Secrets()));
  for (const id of open) await session.tabs.add(id);
  const { result } = await callTool(new Registry(settings), session, 'close_own_tabs', {});
  assert.deepEqual([result.code, result.closed], [code, 3 - open.size]);
  assert.deepEqual([session.tabs.ids, result.stillOpen.map(({ id }) => id)], [[...open], [...open]]);
  return [...open];
}

describe('close_own_tabs', () => {
  it('goes on past a tab that does not close, and names it', async () => {
    assert.deepEqual(await closeAllWhenSecondFails('outcome_unknown'), ['B']);
  });

  it('does not wait for a browser that has stopped answering once for each tab', async () => {
    assert.deepEqual(await closeAllWhenSecondFails('browser_unavailable'), ['B', 'C']);
  });
});
