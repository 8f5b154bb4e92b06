import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, afterEach, before, beforeEach } from 'node:test';
import { Deadline } from '../../../../src/core/deadline.ts';
import { tolerate } from '../../../../src/core/errors.ts';
import { readSettings } from '../../../../src/core/settings.ts';
import { arc } from '../../../../src/drivers/apple-events/dialects/arc.ts';
import { AppleEventsDriver } from '../../../../src/drivers/apple-events/driver.ts';
import { startArc } from '../../../support/arc/index.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';
import { startServer } from '../../../support/server.ts';
import { startSite } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';

export const soon = (signal?: AbortSignal) => new Deadline(30_000, signal);
export const reading = (expression: string) => ({ source: () => expression, changesPage: false });

/** Adds one to the page's `data-count`, unless it has expired. */
export const COUNT = {
  source: (expires) =>
    `Date.now() > ${expires} ? '' : (document.body.dataset.count = String(+(document.body.dataset.count ?? 0) + 1))`,
  changesPage: true,
};

export const fails = (work, code: string, message = /./) => assert.rejects(work, { code, message });

/** One stand-in for the file. Each test starts with a new driver and state folder, one window, and one tab in it. */
export function useArc(options = {}) {
  if (options.devtools) useFullChromium();
  const drivers = [];
  const servers = [];
  const rig = {
    newDriver(env = {}) {
      drivers.push(
        new AppleEventsDriver(arc, readSettings({ ...rig.arc.env, ARC_MCP_STATE_DIR: rig.stateDir, ...env })),
      );
      return drivers.at(-1);
    },
    /** A whole server on the same stand-in, for a test that goes through the tools. */
    async startServer(env = {}) {
      const server = await startServer({ ...rig.arc.env, ...env });
      servers.push(server);
      return server;
    },
    open: (url, request = {}, driver = rig.driver, deadline = soon()) =>
      driver.openTab({ url, activate: false, onCreated: async () => {}, ...request }, deadline),
    /** Opens a page, and gives its id and link once it answers. */
    async load(html, driver = rig.driver) {
      const { tabId } = await rig.open(rig.site.page(html), {}, driver);
      const link = await driver.connect(tabId, true, soon());
      await eventually(() => link.evaluate(reading('document.readyState'), soon()).catch(tolerate('tab_loading')));
      return { tabId, link };
    },
    async titleOf(tabId, driver = rig.driver) {
      return (await driver.connect(tabId, false, soon())).evaluate(reading('document.title'), soon());
    },
    countIn: (tabId) => rig.arc.evaluate(tabId, 'Number(document.body.dataset.count ?? 0)'),
    window: async (id = rig.windowId) => (await rig.arc.state()).windows.find((window) => window.id === id),
    onEvent: (listener) => rig.arc.onEvent(listener),
    /** Runs `action` before the next event of that name. */
    once(name, action) {
      const stop = rig.arc.onEvent((event) => {
        if (event.name !== name) return;
        stop();
        return action(event);
      });
    },
    async cost(work) {
      rig.arc.resetCounts();
      await work();
      const { spawns, events } = rig.arc.counts();
      return { spawns, events };
    },
  };

  before(async () => {
    [rig.arc, rig.site] = await Promise.all([startArc(options), startSite()]);
    process.env.PATH = rig.arc.env.PATH;
  });
  beforeEach(async () => {
    rig.theirs = await rig.arc.person.openTab(rig.site.page('<title>Theirs</title>'), { space: 'Personal' });
    rig.windowId = (await rig.arc.state()).windows[0].id;
    rig.stateDir = await mkdtemp(join(tmpdir(), 'arc-state-'));
    rig.driver = rig.newDriver();
  });
  afterEach(async () => {
    await Promise.all(servers.splice(0).map((server) => server.stop()));
    await Promise.all(drivers.splice(0).map((driver) => driver.close()));
    await eventually(() => rig.arc.workerPids().length === 0);
    await rig.arc.reset();
    await rm(rig.stateDir, { recursive: true, force: true, maxRetries: 3 });
  });
  after(async () => {
    rig.site.stop();
    await rig.arc.stop();
  });
  return rig;
}
