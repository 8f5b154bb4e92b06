import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { runExchanges } from '../../slow/manual/exchanges.ts';

const REAL = { ok: true, tab: { id: 'F3', url: 'http://127.0.0.1:9/a' }, note: 'One. Two.', rows: [1, 2], waitedMs: 7 };
const server = { call: async (_, args) => ({ ...REAL, args }) };
const show = (result: string) => runExchanges(server, `> snapshot {}\n< ${result}`);

describe('an exchange in the manual', () => {
  it('may leave out keys, text and items, and have its own ids and times', () =>
    show('{"tab":{"id":"A1"},\n   "note":"One…","rows":[1,"…"],"waitedMs":40}'));

  for (const wrong of [
    '{"ok":false}',
    '{"missing":null}',
    '{"note":"One."}',
    '{"note":"Two…"}',
    '{"rows":[1]}',
    '{"rows":[1,2,3,"…"]}',
    '{"tab":{"id":1}}',
    '{"tabId":"A1"}',
  ]) {
    it(`fails if it shows ${wrong}`, () => assert.rejects(show(wrong), /but gave/));
  }

  it('swaps hosts, and passes on real ids', async () => {
    const text = `> open_url {"url":"https://example.com/a"}
< {"tab":{"id":"A1","url":"https://example.com/a"}}

> close_tab {"tab_id":"A1"}
< {"ok":true}`;
    const results = await runExchanges(server, text, { swaps: { 'https://example.com': 'http://127.0.0.1:9' } });
    assert.deepEqual([results[0].args, results[1].args], [{ url: REAL.tab.url }, { tab_id: 'F3' }]);
    await assert.rejects(runExchanges(server, text), /Swap the host/);
  });
});
