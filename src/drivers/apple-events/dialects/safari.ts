import { source } from '../../../generated/jxa-safari.ts';
import type { Dialect } from '../dialect.ts';
import { SafariDriver } from '../safari/driver.ts';

/** docs/internals/assumptions.md says how sure each fact is. */
export const safari: Dialect = {
  name: 'safari',
  appName: 'Safari',
  workerSource: source,
  result: 'native',
  hangsWhileLoading: false,
  tabsBelongToWindows: true,
  scriptsOff: {
    errorNumber: 8,
    remedy:
      'In Safari, turn on "Show features for web developers" under Settings > Advanced, and then ' +
      '"Allow JavaScript from Apple Events" under Settings > Developer.',
  },
  // The Start Page has no address, and Safari is not known to refuse any.
  internalUrl: /^$/,
  newTab: { startUrl: 'about:blank', acceptedUrl: /^/, refusedErrorNumber: -1701 },
  Driver: SafariDriver,
};
