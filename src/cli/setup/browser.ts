import { ignore, ToolError } from '../../core/errors.ts';
import { readSettings, type Settings } from '../../core/settings.ts';
import { type Browser, userDataFolderOf } from '../../drivers/browsers.ts';
import { devToolsUse, findChosenBrowser } from '../../drivers/choose.ts';
import { findDefaultBrowser, findInstalledBrowsers } from '../../drivers/system.ts';
import { howToAllowScripts, variablesFor, whatSwitchNeeds } from '../doctor/installed.ts';
import type { Env } from './entry.ts';

export interface BrowserChoice {
  title: string;
  /** A variable that is undefined is taken out of an existing entry. */
  env: Env;
}

export const OWN_CHROMIUM: BrowserChoice = {
  title: "A Chromium of the server's own, which is not signed in as you",
  env: { ARC_MCP_BROWSER: 'chromium' },
};

/** The settings that decide how the browser is reached. Any other may hold a placeholder that only its client can fill. */
const CONNECTION_VARIABLES = ['BROWSER', 'APP', 'DEVTOOLS', 'CDP_URL', 'OSASCRIPT', 'USER_DATA_DIR'].map(
  (name) => `ARC_MCP_${name}`,
);

const choiceOf = (browser: Browser): BrowserChoice => ({ title: browser.appName, env: variablesFor(browser) });

/** The installed browsers, with the system's default first, and the server's own last. */
export async function findBrowserChoices(settings: Settings): Promise<BrowserChoice[]> {
  const [installed, usual] = await Promise.all([
    findInstalledBrowsers(settings),
    findDefaultBrowser(settings).catch(ignore),
  ]);
  const rank = ({ appName }: Browser) => Number(appName !== usual?.appName);
  return [...installed.toSorted((a, b) => rank(a) - rank(b)).map(choiceOf), OWN_CHROMIUM];
}

export interface BrowserUse {
  /** Whether Apple Events drive it, and whether they can then make a window. */
  window: 'wanted' | 'impossible' | 'optional';
  /** The one switch, in words for the person. */
  advice: string;
  hasSwitch: boolean;
}

export function asVariables(env: Env): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value ?? '')]));
}

/** How a server that is started with `env` reaches its browser. */
export async function browserUseOf(env: Env): Promise<BrowserUse> {
  const settings = readSettings(asVariables(Object.fromEntries(CONNECTION_VARIABLES.map((name) => [name, env[name]]))));
  const browser = await findChosenBrowser(settings);
  if (!browser) return { window: 'optional', advice: 'Chromium needs no switch.', hasSwitch: false };

  const { appName } = browser;
  if (devToolsUse(browser, settings) === 'alone') {
    const needs = await whatSwitchNeeds(settings.userDataDir ?? userDataFolderOf(browser));
    const advice = `${appName} must allow remote debugging. ${needs} Click Allow when it asks.`;
    return { window: 'optional', advice, hasSwitch: true };
  }
  if (!settings.hasAppleEvents) {
    const remedy = 'Choose chrome, brave, edge, vivaldi or chromium.';
    throw new ToolError('invalid_arguments', `${appName} is driven by Apple Events, which only a Mac has. ${remedy}`);
  }
  const advice = `${appName} must allow scripts. ${await howToAllowScripts(browser)}`;
  return { window: browser.dialect === 'dia' ? 'impossible' : 'wanted', advice, hasSwitch: true };
}
