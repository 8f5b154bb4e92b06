import { source } from '../../../generated/jxa-arc.ts';
import type { Dialect } from '../dialect.ts';
import { spaces } from '../spaces.ts';
import { openLittleArc } from './little-arc.ts';

/** docs/internals/assumptions.md gives the source of each fact. */
export const arc: Dialect = {
  name: 'arc',
  appName: 'Arc',
  workerSource: source,
  result: 'json',
  hangsWhileLoading: true,
  scriptsOff: {
    errorNumber: 12,
    remedy: 'Turn on "Allow JavaScript from Apple Events" in Arc, under View > Developer or Settings > Advanced.',
  },
  internalUrl: /^arc:/,
  newTab: { startUrl: 'arc://newtab', acceptedUrl: /^(?:https?|file|arc):/i, refusedErrorNumber: -1701 },
  spaces,
  openLittleArc,
};
