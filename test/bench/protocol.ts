import assert from 'node:assert/strict';
import type { Bench, RunningServer } from './bench.ts';
import type { PageInspector } from './browser.ts';
import { ours } from './contenders/ours.ts';
import { COUNTER_PAGE } from './fixtures.ts';
import { freshText, median } from './measure.ts';
import { growth, OURS } from './report.ts';

const WARM_UPS = 10;
const MAX_RATIO = 2;

/** The least that DevTools needs: find the element, send the input, and read the outcome. */
async function rawClick(page: PageInspector) {
  const { x, y, width, height } = await page.read('add.getBoundingClientRect().toJSON()');
  const press = { x: x + width / 2, y: y + height / 2, button: 'left', clickCount: 1 };
  await page.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...press });
  await page.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...press });
  await page.read('count.textContent');
}

async function rawFill(page: PageInspector, text: string) {
  await page.read('{ const field = document.querySelector("#name"); field.focus(); field.select() }');
  await page.send('Input.insertText', { text });
  await page.read('document.querySelector("#name").value');
}

/** The two ways take turns on one page, so that both meet the same machine. */
async function compare(bench: Bench, measure: string, ways: Record<string, (text: string) => Promise<unknown>>, check) {
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let round = 0; round < WARM_UPS + bench.repeats(100); round++) {
    for (const [name, act] of Object.entries(ways)) {
      const text = freshText();
      const start = performance.now();
      await act(text);
      times[name].push(performance.now() - start);
      await check(text);
    }
  }
  const medians = Object.entries(times).map(([name, all]) => [name, median(all.slice(WARM_UPS))]);
  return growth(measure, Object.fromEntries(medians), MAX_RATIO);
}

async function compareActions(bench: Bench, { jobs, inspector, visit }: RunningServer) {
  await visit(bench.site.page(COUNTER_PAGE));
  let count = 0;
  const clicks = { 'Raw DevTools': () => rawClick(inspector), [OURS]: () => jobs.click('#add') };
  const fills = { 'Raw DevTools': (text) => rawFill(inspector, text), [OURS]: (text) => jobs.fill('#name', text) };
  const isCounted = async () => assert.equal(await inspector.read('count.textContent'), String(++count));
  const isFilled = (text: string) => inspector.expect('document.querySelector("#name").value', text);
  return [await compare(bench, 'Click, ms', clicks, isCounted), await compare(bench, 'Fill, ms', fills, isFilled)];
}

export const protocol = (bench: Bench) => bench.with(ours, (server) => compareActions(bench, server));
