import { source } from '../../../generated/jxa-chrome.ts';
import type { Browser } from '../../browsers.ts';
import type { Dialect } from '../dialect.ts';

/** Chrome and the browsers that keep its dictionary. docs/internals/assumptions.md explains the facts. */
export function chrome({ name, appName }: Browser): Dialect {
  const menu = name === 'vivaldi' ? 'Settings > Privacy and Security' : 'View > Developer';
  const theSwitch = `"Allow JavaScript from Apple Events" under ${menu}. Each profile has its own switch.`;
  return {
    name,
    appName,
    workerSource: source,
    result: 'native',
    hangsWhileLoading: false,
    tabsBelongToWindows: true,
    idsLastForOneRun: true,
    scriptsOff: {
      errorNumber: 12,
      remedy: `Ask the person to turn on ${theSwitch}`,
      forPerson: `Turn on ${theSwitch}`,
    },
    internalUrl: /^(?:chrome(?:-untrusted|-extension|-search)?|devtools|view-source|brave|edge|vivaldi):/,
    internalPagesRunScripts: true,
    newTab: { startUrl: 'chrome://newtab', acceptedUrl: /^/, refusedErrorNumber: 5 },
  };
}
