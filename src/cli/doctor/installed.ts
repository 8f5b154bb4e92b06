import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { tryParseJson } from '../../core/text.ts';
import { type Browser, browserNamed, SWITCH_PAGE, userDataFolderOf } from '../../drivers/browsers.ts';
import { devToolsUse, dialectOf } from '../../drivers/choose.ts';
import type { Driver } from '../../drivers/driver.ts';
import { findInstalledBrowsers } from '../../drivers/system.ts';
import { type Check, pass } from './finding.ts';

const FIRST_VERSION_WITH_SWITCH = 144;

type LocalState = { devtools?: { remote_debugging?: { 'user-enabled'?: boolean } } };

/** The settings that choose this browser. */
export function variablesFor({ name, appName }: Browser) {
  return { ARC_MCP_BROWSER: name, ARC_MCP_APP: browserNamed(name).appName === appName ? undefined : appName };
}

function howToChoose(browser: Browser): string {
  const { ARC_MCP_BROWSER, ARC_MCP_APP } = variablesFor(browser);
  return `Set ARC_MCP_BROWSER=${ARC_MCP_BROWSER}${ARC_MCP_APP ? ` and ARC_MCP_APP="${ARC_MCP_APP}"` : ''}.`;
}

/** Read from the browser's files, since a connection would raise its prompt. */
export async function whatSwitchNeeds(folder: string | undefined): Promise<string> {
  const read = async (name: string) => (folder && (await readFile(join(folder, name), 'utf8').catch(ignore))) ?? '';
  const version = Number.parseInt(await read('Last Version'), 10);
  // Vivaldi has version numbers of its own, in single figures.
  if (version >= 100 && version < FIRST_VERSION_WITH_SWITCH) {
    return `Update it from version ${version} to ${FIRST_VERSION_WITH_SWITCH} or newer, and turn on ${SWITCH_PAGE}.`;
  }
  const state = tryParseJson(await read('Local State')) as LocalState | undefined;
  if (state?.devtools?.remote_debugging?.['user-enabled']) return 'Its remote-debugging switch is on.';
  return `Turn on the switch at ${SWITCH_PAGE}${state ? '' : ', if it is off'}.`;
}

export async function howToAllowScripts(browser: Browser): Promise<string> {
  const { scriptsOff } = await dialectOf(browser);
  return scriptsOff.forPerson ?? scriptsOff.remedy;
}

async function whatAppleEventsNeed(browser: Browser): Promise<string> {
  const needs = 'It needs the Automation permission, and it must allow scripts, which only doctor --live can check.';
  return `${needs} ${await howToAllowScripts(browser)}`;
}

async function describe(browser: Browser, driver: Driver, settings: Settings): Promise<string> {
  const isInUse = driver.name === browser.name && driver.appName === browser.appName;
  const folder = (isInUse && settings.userDataDir) || userDataFolderOf(browser);
  const needs = devToolsUse(browser, settings) === 'alone' ? whatSwitchNeeds(folder) : whatAppleEventsNeed(browser);
  return `${browser.appName}. ${isInUse ? 'It is the chosen browser.' : howToChoose(browser)} ${await needs}`;
}

/** One line for each browser of the person's, with what it still needs. */
export async function checkInstalled(driver: Driver, settings: Settings): Promise<Check[]> {
  const browsers = await findInstalledBrowsers(settings);
  // Where there are no Apple Events, the switch is the only way.
  const usable = { ...settings, devtools: settings.devtools || !settings.hasAppleEvents };
  const details = await Promise.all(browsers.map((browser) => describe(browser, driver, usable)));
  return details.map((detail) => ({ name: 'installed', ...pass(detail) }));
}
