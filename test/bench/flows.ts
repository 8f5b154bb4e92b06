import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import { exportProject } from '../flows/playwright.ts';
import { open, PASSWORD, serveShop, step, workspace } from '../flows/shop.ts';
import { MAIN, serverEnv, startServer } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { againstPeers, OURS } from './report.ts';

const FLOWS = 50;
const ITEMS = ['Tea', 'Coffee', 'Cocoa'];

/** Ten steps, with the selectors that a recording gives: two pages, a form post and a fetch. */
function checkout(url: string, number: number) {
  const item = ITEMS[number % ITEMS.length];
  return [
    open(url),
    step('fill', { selector: 'label="Email"', value: `user${number}@example.test` }),
    step('fill', { selector: 'label="Password"', value: '{{secret:PASSWORD}}' }),
    step('click', { selector: 'role=button[name="Sign in"]' }),
    step('expect', { selector: 'role=heading[name="Shop"]' }),
    step('click', { selector: `role=row[name~="${item}"] >> role=button[name="Add"]` }),
    step('expect', { selector: 'output', text: `${item} in the cart` }),
    step('select_option', { selector: 'label="Delivery"', option: 'Express' }),
    step('click', { selector: 'role=button[name="Pay now"]' }),
    step('expect', { text: 'Thank you' }),
  ];
}

/**
 * Times the `run` command on ten-step flows, and Playwright Test on their exports. Both are timed from the start of
 * the process to its end, on the same Chromium, with a clean context for each flow, and must place every order.
 */
export async function flows() {
  const workers = Math.min(availableParallelism(), 4);
  const { withSecrets, write } = workspace();
  const site = await startSite();
  const exporter = await startServer(withSecrets);
  try {
    const url = serveShop(site);
    const names = Array.from({ length: FLOWS }, (_, number) => `checkout-${number}`);
    for (const [number, name] of names.entries()) write(name, checkout(url, number));
    const runPlaywright = await exportProject(exporter, names);

    const command = [MAIN, 'run', '--json', `--workers=${workers}`];
    const env = serverEnv({ ...withSecrets, ARC_MCP_TOOLSETS: '' });
    const ours = await execa(process.execPath, command, { env, extendEnv: false });
    assert.equal(JSON.parse(ours.stdout).passed, FLOWS);
    const theirs = await runPlaywright({ workers, env: { PASSWORD } });
    assert.equal(theirs.passed, FLOWS, theirs.errors[0]);
    assert.equal(site.requestsTo('/api/order').length, 2 * FLOWS);

    const figures = { [OURS]: ours.durationMs, 'Playwright Test': theirs.durationMs };
    return [againstPeers(`${FLOWS} flows of ten steps on ${workers} workers, ms`, figures, 0.5, 'Playwright Test')];
  } finally {
    await exporter.stop();
    site.stop();
  }
}
