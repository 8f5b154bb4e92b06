import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { onBothDrivers } from '../support/drivers.ts';

const read = (name: string) => readFileSync(new URL(`samples/${name}`, import.meta.url), 'utf8');
const env = { ARC_MCP_TOOLSETS: 'browser,testing' };

onBothDrivers(
  'the released result keys',
  (app) => {
    it('are all still in the replies to one session of calls', async () => {
      const url = app.site.page(read('results.html'));
      const lost = [];
      for (const line of read('results.jsonl').trim().split('\n')) {
        const { tool, args, keys, driver } = JSON.parse(line.replaceAll('$URL', url).replaceAll('$TAB', app.tabId));
        if (driver && driver !== app.driver) continue;
        const result = await app.ok(tool, args);
        if (tool === 'open_url') app.tabId = result.tab.id;
        const has = (path) => path.split('.').reduce((holder, key) => holder?.[key], result) !== undefined;
        lost.push(...keys.filter((path) => !has(path)).map((path) => `${tool}: ${path}`));
      }
      assert.deepEqual(lost, []);
    });
  },
  { env },
);
