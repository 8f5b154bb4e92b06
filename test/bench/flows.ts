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

const signIn = (url: string, number = 0) => [
  open(url),
  step('fill', { selector: 'label="Email"', value: `user${number}@example.test` }),
  step('fill', { selector: 'label="Password"', value: '{{secret:PASSWORD}}' }),
  step('click', { selector: 'role=button[name="Sign in"]' }),
];

/** With the selectors that a recording gives. */
function checkout(number: number) {
  const item = ITEMS[number % ITEMS.length];
  return [
    step('expect', { selector: 'role=heading[name="Shop"]' }),
    step('click', { selector: `role=row[name~="${item}"] >> role=button[name="Add"]` }),
    step('expect', { selector: 'output', text: `${item} in the cart` }),
    step('select_option', { selector: 'label="Delivery"', option: 'Express' }),
    step('click', { selector: 'role=button[name="Pay now"]' }),
    step('expect', { text: 'Thank you' }),
  ];
}

/** The set-up project that Playwright's guide to authentication describes. */
const savingStorageState = (url: string) => ({
  files: {
    'sign-in.setup.js': `require('@playwright/test').test('sign in', async ({ page }) => {
      await page.goto(${JSON.stringify(url)});
      await page.getByLabel('Password').fill(${JSON.stringify(PASSWORD)});
      await page.getByRole('button', { name: 'Sign in' }).click();
      await page.waitForURL('**/shop');
      await page.context().storageState({ path: 'state.json' });
    });`,
  },
  config: {
    projects: [
      { name: 'setup', testMatch: '*.setup.js' },
      { name: 'flows', dependencies: ['setup'], use: { storageState: 'state.json' } },
    ],
  },
});

/**
 * Times the `run` command, and Playwright Test on the exports. Both are timed from the start of the process to its end,
 * on the same Chromium, with a clean context for each flow, and must place every order while signed in.
 */
async function compare(measure: string, maximum: number, signsInOnce: boolean) {
  const workers = Math.min(availableParallelism(), 4);
  const { withSecrets, write } = workspace();
  const site = await startSite();
  const exporter = await startServer(withSecrets);
  try {
    const url = serveShop(site);
    const names = Array.from({ length: FLOWS }, (_, number) => `checkout-${number}`);
    const start = (number: number) => (signsInOnce ? [open(`${site.origin}/shop`)] : signIn(url, number));
    const writeAll = (more = {}) =>
      names.map((name, number) => write(name, [...start(number), ...checkout(number)], more));
    writeAll();
    const runPlaywright = await exportProject(exporter, names, signsInOnce ? savingStorageState(url) : {});
    if (signsInOnce) {
      write('sign-in', signIn(url));
      writeAll({ setup: 'sign-in' });
    }

    const command = [MAIN, 'run', ...names, '--json', `--workers=${workers}`];
    const env = serverEnv({ ...withSecrets, ARC_MCP_TOOLSETS: '' });
    const ours = await execa(process.execPath, command, { env, extendEnv: false });
    assert.equal(JSON.parse(ours.stdout).passed, FLOWS);
    const theirs = await runPlaywright({ workers, env: { ARC_MCP_SECRET_PASSWORD: PASSWORD, PASSWORD } });
    assert.deepEqual(theirs.errors, []);
    assert.equal(site.requestsTo('/api/order').filter(({ headers }) => headers.cookie).length, 2 * FLOWS);
    assert.equal(site.requestsTo('/session').length, signsInOnce ? 2 : 2 * FLOWS);

    const figures = { [OURS]: ours.durationMs, 'Playwright Test': theirs.durationMs };
    return againstPeers(`${FLOWS} ${measure} on ${workers} workers, ms`, figures, maximum, 'Playwright Test');
  } finally {
    await exporter.stop();
    site.stop();
  }
}

export async function flows() {
  return [
    await compare('flows of ten steps', 0.5, false),
    await compare('flows of seven steps after one sign-in', 0.4, true),
  ];
}
