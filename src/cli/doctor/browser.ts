import { Deadline } from '../../core/deadline.ts';
import { hasCode, ignore, messageOf } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { AppleEventsDriver } from '../../drivers/apple-events/driver.ts';
import { hasAppQuit } from '../../drivers/apple-events/errors.ts';
import { SWITCH_PAGE } from '../../drivers/browsers.ts';
import type { ChromiumDriver } from '../../drivers/chromium/driver.ts';
import { isSharedApp, requireChromium } from '../../drivers/chromium/find.ts';
import type { Driver, DriverStatus } from '../../drivers/driver.ts';
import { type Check, fail, note, pass, runCheck, untried } from './finding.ts';

/** Long enough for a person to answer a prompt, whether it is macOS's or the browser's. */
const PROMPT_TIMEOUT_MS = 40_000;

const GET_CHROMIUM = 'Run `arc-control-mcp install-browser`, or set ARC_MCP_CHROMIUM to a browser that starts.';

const SHARED_APP =
  'The server launches an app that you may use too, and macOS can hand your Dock clicks and links to its copy. ' +
  'Run `arc-control-mcp install-browser`, and leave ARC_MCP_CHROMIUM unset, to use Chrome for Testing.';

/** A driver's remedy is addressed to an agent, and each check has its own for the person. */
const withoutRemedy = (message: string) => message.replace(/ Ask the person .*/s, '');

function howToOpen({ appName }: Driver): string {
  return `Open ${appName}, with a window, and run doctor again. To do without it, set ARC_MCP_BROWSER=chromium.`;
}

function howToOpenPort({ appName }: Driver, { cdpUrl }: Settings): string {
  if (cdpUrl) return 'Start the browser with --remote-debugging-port, or correct or unset ARC_MCP_CDP_URL.';
  return (
    `Open ${SWITCH_PAGE} in ${appName}, turn on the switch there, and run doctor again. ` +
    'If it is on already, set ARC_MCP_USER_DATA_DIR to the folder that holds DevToolsActivePort.'
  );
}

function howToAllowDebugging({ appName }: Driver): string {
  return `Run doctor again, and click Allow when ${appName} asks about remote debugging.`;
}

function howToAllowAutomation({ appName }: Driver): string {
  return (
    `Turn on ${appName} under this app in System Settings > Privacy & Security > Automation. ` +
    'If it is not listed there, `tccutil reset AppleEvents` makes macOS ask again, for every app.'
  );
}

/** The status once the person has answered the browser's prompt, if it shows one, or has had time to. */
async function settledStatus(driver: Driver): Promise<DriverStatus> {
  const deadline = new Deadline(PROMPT_TIMEOUT_MS);
  for (;;) {
    const status = await driver.status(new Deadline(PROMPT_TIMEOUT_MS));
    if ((status.problem ?? status.devtools)?.consent !== 'awaited' || deadline.expired) return status;
    await deadline.pause();
  }
}

/** It is started, since a browser that is found may still lack a library or a display. */
async function checkLaunched(driver: ChromiumDriver, { chromium }: Settings): Promise<Check[]> {
  const start = async () => {
    const { product } = await (await driver.browser()).connection.send('Browser.getVersion');
    return pass(`Chromium (${product}), started by the server`);
  };
  const checks = [
    await runCheck('browser', start, GET_CHROMIUM),
    { name: 'permission', ...pass('Chromium needs none') },
  ];
  const executable = await requireChromium(chromium).catch(ignore);
  return executable && isSharedApp(executable) ? [...checks, { name: 'shared app', ...note(SHARED_APP) }] : checks;
}

async function checkAttached(driver: Driver, settings: Settings): Promise<Check[]> {
  const { problem, version } = await settledStatus(driver);
  const { appName } = driver;
  if (problem?.code === 'permission_denied') {
    const detail = problem.consent === 'refused' ? 'Remote debugging was refused.' : 'The prompt was not answered.';
    return [
      { name: 'browser', ...pass(`${appName} is running, with remote debugging on`) },
      { name: 'permission', ...fail(detail, howToAllowDebugging(driver)) },
    ];
  }
  if (problem) {
    return [
      { name: 'browser', ...fail(withoutRemedy(problem.error), howToOpenPort(driver, settings)) },
      { name: 'permission', ...untried('the browser must answer first') },
    ];
  }
  const place = settings.cdpUrl ? 'at ARC_MCP_CDP_URL' : 'through its remote-debugging switch';
  return [
    { name: 'browser', ...pass(`${appName} (${version}), ${place}`) },
    { name: 'permission', ...pass('the connection was allowed') },
  ];
}

function explainAppleEventFailure(driver: Driver, error: unknown): Check[] {
  const { appName } = driver;
  if (hasCode(error, 'permission_denied')) {
    return [
      { name: 'browser', ...pass(`${appName} is running`) },
      { name: 'permission', ...fail(error.message, howToAllowAutomation(driver)) },
    ];
  }
  // The driver's message for a browser that is not running is meant for an agent.
  const detail = hasAppQuit(error) ? `${appName} is not running.` : messageOf(error);
  return [
    { name: 'browser', ...fail(detail, howToOpen(driver)) },
    { name: 'permission', ...untried(`${appName} must be open first`) },
  ];
}

async function checkAppleEvents(driver: Driver, settings: Settings): Promise<Check[]> {
  const { appName } = driver;
  try {
    // Unlike `status`, this waits for the answer to macOS's prompt.
    await driver.activeTabId(new Deadline(PROMPT_TIMEOUT_MS));
  } catch (error) {
    return explainAppleEventFailure(driver, error);
  }
  const { problem, version = 'of an unknown version', agentSpace, devtools } = await settledStatus(driver);
  const checks: Check[] = [
    { name: 'browser', ...(problem ? fail(problem.error, howToOpen(driver)) : pass(`${appName} ${version}`)) },
    { name: 'permission', ...pass(`the app that ran this command may control ${appName}`) },
  ];
  if (!problem && driver.spaces && !agentSpace) {
    const advice = `No space is named ${settings.space}, so new tabs open among yours. Make one to keep them apart.`;
    checks.push({ name: 'space', ...note(advice) });
  }
  if (devtools) {
    const fix = devtools.consent ? howToAllowDebugging(driver) : howToOpenPort(driver, settings);
    const port = devtools.connected
      ? pass('the port answers')
      : fail(withoutRemedy(devtools.problem ?? 'No answer.'), fix);
    checks.push({ name: 'devtools', ...port });
  }
  return checks;
}

async function checkUnknownDefault(driver: Driver): Promise<Check[]> {
  const { problem } = await settledStatus(driver);
  return [{ name: 'browser', ...fail(problem?.error ?? '', 'Set ARC_MCP_BROWSER to a browser that is installed.') }];
}

/** A setting that is ignored would otherwise look as if it had worked. */
function unusedSettings(driver: Driver, settings: Settings): Check[] {
  const { app, browser, devtools, hasAppleEvents, userDataDir, cdpUrl } = settings;
  const isChromium = driver.name === 'chromium';
  const hasNoSwitch = isChromium || driver.name === 'safari';
  const unused = Object.entries({
    ARC_MCP_APP: app && (isChromium || browser === 'default'),
    ARC_MCP_DEVTOOLS: devtools && hasAppleEvents && hasNoSwitch,
    ARC_MCP_USER_DATA_DIR: userDataDir && (hasNoSwitch || !devtools || cdpUrl),
  }).flatMap(([variable, isUnused]) => (isUnused ? [variable] : []));
  return unused.map((variable) => ({
    name: 'settings',
    ...note(`${variable} has no effect with this browser and these settings. You can unset it.`),
  }));
}

function checkDriver(driver: Driver, settings: Settings): Promise<Check[]> {
  if (driver.name === 'default') return checkUnknownDefault(driver);
  if (driver instanceof AppleEventsDriver) return checkAppleEvents(driver, settings);
  const isLaunched = driver.name === 'chromium' && !settings.cdpUrl;
  return isLaunched ? checkLaunched(driver as ChromiumDriver, settings) : checkAttached(driver, settings);
}

export async function checkBrowser(driver: Driver, settings: Settings): Promise<Check[]> {
  return [...unusedSettings(driver, settings), ...(await checkDriver(driver, settings))];
}
