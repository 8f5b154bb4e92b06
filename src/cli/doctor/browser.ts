import { Deadline } from '../../core/deadline.ts';
import { hasCode, messageOf } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { AppleEventsDriver } from '../../drivers/apple-events/driver.ts';
import { hasAppQuit } from '../../drivers/apple-events/errors.ts';
import type { ChromiumDriver } from '../../drivers/chromium/driver.ts';
import type { Driver } from '../../drivers/driver.ts';
import { type Check, fail, note, pass, runCheck, untried } from './finding.ts';

/** Long enough for a person to answer macOS's prompt. */
const PROMPT_TIMEOUT_MS = 40_000;

const OPEN_ARC = 'Open Arc, with a window, and run doctor again. To do without Arc, set ARC_MCP_BROWSER=chromium.';
const ALLOW_AUTOMATION =
  'Turn on Arc under this app in System Settings > Privacy & Security > Automation. If it is not listed there, ' +
  '`tccutil reset AppleEvents` makes macOS ask again, for every app.';
const OPEN_PORT = 'Start the browser with --remote-debugging-port, or correct or unset ARC_MCP_CDP_URL.';
const GET_CHROMIUM = 'Run `arc-control-mcp install-browser`, or set ARC_MCP_CHROMIUM to a browser that starts.';

/** It is started, since a browser that is found may still lack a library or a display. */
async function checkChromium(driver: ChromiumDriver, { cdpUrl }: Settings): Promise<Check[]> {
  const start = async () => {
    const { product } = await (await driver.browser()).connection.send('Browser.getVersion');
    return pass(`Chromium (${product}), ${cdpUrl ? 'at ARC_MCP_CDP_URL' : 'started by the server'}`);
  };
  return [
    await runCheck('browser', start, cdpUrl ? OPEN_PORT : GET_CHROMIUM),
    { name: 'permission', ...pass('Chromium needs none') },
  ];
}

function explainArcFailure(error: unknown): Check[] {
  if (hasCode(error, 'permission_denied')) {
    return [
      { name: 'browser', ...pass('Arc is running') },
      { name: 'permission', ...fail(error.message, ALLOW_AUTOMATION) },
    ];
  }
  // The driver's message for a browser that is not running is meant for an agent.
  return [
    { name: 'browser', ...fail(hasAppQuit(error) ? 'Arc is not running.' : messageOf(error), OPEN_ARC) },
    { name: 'permission', ...untried('Arc must be open first') },
  ];
}

async function checkArc(driver: AppleEventsDriver, settings: Settings): Promise<Check[]> {
  const deadline = new Deadline(PROMPT_TIMEOUT_MS);
  try {
    // Unlike `status`, this waits for the answer to the prompt.
    await driver.activeTabId(deadline);
  } catch (error) {
    return explainArcFailure(error);
  }
  const { problem, version, agentSpace, devtools } = await driver.status(deadline);
  const browser = problem ? fail(problem.error, OPEN_ARC) : pass(`Arc ${version ?? 'of an unknown version'}`);
  const checks: Check[] = [
    { name: 'browser', ...browser },
    { name: 'permission', ...pass('the app that ran this command may control Arc') },
  ];
  if (!problem && !agentSpace) {
    const advice = `No space is named ${settings.space}, so new tabs open among yours. Make one to keep them apart.`;
    checks.push({ name: 'space', ...note(advice) });
  }
  if (devtools) {
    const port = devtools.connected ? pass('the port answers') : fail(devtools.problem ?? 'No answer.', OPEN_PORT);
    checks.push({ name: 'devtools', ...port });
  }
  return checks;
}

export function checkBrowser(driver: Driver, settings: Settings): Promise<Check[]> {
  return driver instanceof AppleEventsDriver
    ? checkArc(driver, settings)
    : checkChromium(driver as ChromiumDriver, settings);
}
