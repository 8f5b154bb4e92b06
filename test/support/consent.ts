import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { launch } from '@puppeteer/browsers';
import { execa, execaSync } from 'execa';
import which from 'which';
import { findChromium } from '../../src/drivers/chromium/find.ts';
import { observeChromium, QUIET_FLAGS } from './chromium.ts';
import { tempFolder } from './server.ts';
import { deadOrigin } from './site.ts';
import { eventually } from './wait.ts';

const [XVFB, XDOTOOL] = ['Xvfb', 'xdotool'];
const FIRST_VERSION = 144;
const SWITCH_ON = { devtools: { remote_debugging: { 'user-enabled': true } } };
// `--test-type` hides the bar that warns of `--no-sandbox`.
const WINDOW_FLAGS = ['--test-type', '--window-position=0,0', '--window-size=1000,700'];
/** Where the prompt's buttons are in that window. With another font, its text takes a line more or less. */
const BUTTON_X = { Allow: 661, Cancel: 573 };
const BUTTON_YS = [306, 306, 286, 326];
/** The prompt ignores a click that comes within half a second of its opening, or of another click. */
const CLICK_GAP_MS = 700;

const executablePath = await findChromium();

/** Why the prompt cannot be tested on this machine, if it cannot. */
export function whatConsentLacks(): string | undefined {
  const missing = [XVFB, XDOTOOL].filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length > 0) return `Chromium's own prompt is left out: ${missing.join(' and ')} must be installed`;
  const { stdout } = execaSync(executablePath, ['--version']);
  const isTooOld = Number(/\d+/.exec(stdout)) < FIRST_VERSION;
  return isTooOld ? `Chromium's own prompt is left out: ${stdout} has none` : undefined;
}

/** A user data folder that holds only a `DevToolsActivePort`. */
export function folderNaming(port: number | string, path = '/devtools/browser/earlier') {
  const folder = tempFolder();
  writeFileSync(join(folder, 'DevToolsActivePort'), `${port}\n${path}`);
  return folder;
}

/** Passes connections on to a port, and counts the WebSocket handshakes, each of which raises one prompt. */
async function startRelay(targetPort: number, prompts, port = 0) {
  const sockets = new Set();
  const server = createServer((client) => {
    const browser = connect(targetPort, '127.0.0.1');
    client.once('data', (request) => {
      if (!/^upgrade: websocket/im.test(String(request))) return;
      prompts.raised++;
      prompts.onRaised?.();
      browser.once('data', () => prompts.answered++);
    });
    for (const [from, to] of [
      [client, browser],
      [browser, client],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  function stop() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  return { port: server.address().port, stop };
}

/**
 * A person's Chromium on a display of its own, with the remote-debugging switch on and no debugging flag. The test
 * sees it as the person does, through the display, and never through DevTools.
 */
export async function startConsentingChromium(url: string) {
  const xvfb = execa(XVFB, ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], { reject: false });
  const DISPLAY = `:${String(await once(xvfb.stdout, 'data')).trim()}`;
  const xdotool = (...args) => execa(XDOTOOL, args.map(String), { env: { DISPLAY }, reject: false });
  // Chromium takes the port that it finds in the file, and would otherwise take 9222.
  const port = Number(new URL(await deadOrigin()).port);
  const profile = folderNaming(port);
  writeFileSync(join(profile, 'Local State'), JSON.stringify(SWITCH_ON));
  const prompts = { raised: 0, answered: 0 };
  const relay = await startRelay(port, prompts);
  let browser;

  /** The title of the tab that each window shows. */
  async function shownTitles() {
    const { stdout } = await xdotool('search', '--onlyvisible', '--name', ' - .*Chrom', 'getwindowname', '%@');
    return stdout.split('\n').flatMap((name) => name.split(' - ')[0] || []);
  }

  async function open() {
    const portFile = () => readFileSync(join(profile, 'DevToolsActivePort'), 'utf8');
    const earlier = portFile();
    browser = launch({
      executablePath,
      env: { ...process.env, DISPLAY, WAYLAND_DISPLAY: undefined, LANG: 'C.UTF-8', TMPDIR: tempFolder() },
      args: [...QUIET_FLAGS, ...WINDOW_FLAGS, '--hide-crash-restore-bubble', `--user-data-dir=${profile}`, url],
    });
    await eventually(() => portFile() !== earlier && portFile().startsWith(`${port}\n`), 60_000);
    await eventually(async () => (await shownTitles()).length > 0, 60_000);
  }

  /** Clicks a button of the prompt until `isAnswered`, which by default is when the relay has seen the answer. */
  async function click(button: keyof typeof BUTTON_X, isAnswered = () => prompts.answered === prompts.raised) {
    let clicks = 0;
    let clickedAt = Date.now();
    await eventually(async () => {
      if (isAnswered()) return true;
      if (Date.now() - clickedAt < CLICK_GAP_MS) return false;
      await xdotool('mousemove', BUTTON_X[button], BUTTON_YS[clicks++ % BUTTON_YS.length], 'click', 1);
      clickedAt = Date.now();
    });
  }

  const person = {
    click,
    /** Waits for a prompt, and answers it. */
    async answer(button: keyof typeof BUTTON_X) {
      await eventually(() => prompts.raised > prompts.answered);
      await click(button);
    },
    press: (keys: string) => xdotool('mousemove', 500, 600, 'click', 1, 'key', keys),
    quit: () => browser.close(),
    open,
  };

  async function stop() {
    relay.stop();
    await browser?.close();
    xvfb.kill();
    await xvfb;
  }

  await open().catch((error) => stop().then(() => Promise.reject(error)));
  return {
    env: { ARC_MCP_BROWSER: 'chrome', ARC_MCP_USER_DATA_DIR: folderNaming(relay.port) },
    origin: `http://127.0.0.1:${relay.port}`,
    relayFrom: (otherPort: number) => startRelay(port, prompts, otherPort),
    profile,
    prompts,
    person,
    shownTitles,
    stop,
  };
}

/** The same browser for the suites that every driver runs. Its person allows each connection, first the test's own. */
export async function startAllowingChromium() {
  const chrome = await startConsentingChromium('about:blank');
  const { prompts } = chrome;
  let isStopped = false;
  const isAnswered = () => isStopped || prompts.answered === prompts.raised;
  let allowing = Promise.resolve();
  prompts.onRaised = () => {
    allowing = allowing.then(() => chrome.person.click('Allow', isAnswered));
  };
  let observer;

  async function stop() {
    isStopped = true;
    observer?.disconnect();
    await allowing.finally(chrome.stop);
  }

  const endpoint = `${chrome.origin.replace('http', 'ws')}/devtools/browser`;
  observer = await observeChromium(endpoint).catch((error) => stop().then(() => Promise.reject(error)));
  return { ...observer, env: chrome.env, stop };
}
