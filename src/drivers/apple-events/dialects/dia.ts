import { source } from '../../../generated/jxa-dia.ts';
import type { Dialect } from '../dialect.ts';
import { spaces } from '../spaces.ts';

/** docs/internals/assumptions.md explains the facts. Where nothing is known of Dia, they are Arc's, which has the same maker. */
export const dia: Dialect = {
  name: 'dia',
  appName: 'Dia',
  workerSource: source,
  result: 'json',
  hangsWhileLoading: true,
  tabsBelongToWindows: true,
  cannotMakeWindows: true,
  selectsOnlyInFront: true,
  mayReplyEmpty: true,
  readsTabByTab: true,
  scriptsOff: {
    errorNumber: -10006,
    remedy:
      'Ask the person to quit Dia and then run `open -a Dia --args --enable-applescript-javascript`, which every ' +
      'launch needs. Do not quit it for them: quitting can lose the tabs that are not pinned.',
    forPerson:
      'Quit Dia, which can lose the tabs that are not pinned, and run ' +
      '`open -a Dia --args --enable-applescript-javascript`. Every launch needs that.',
  },
  internalUrl: /^(?:dia|chrome(?:-untrusted|-extension|-search)?|devtools|view-source):/,
  internalPagesRunScripts: true,
  newTab: { startUrl: 'chrome://newtab', acceptedUrl: /^(?:https?|file|chrome):/i, refusedErrorNumber: -1701 },
  spaces,
};
