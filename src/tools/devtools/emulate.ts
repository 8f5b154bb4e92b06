import { z } from 'zod/v3';
import { ignore, ToolError } from '../../core/errors.ts';
import { type Emulation, NETWORKS } from '../../drivers/overrides.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { count, flag, name } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import type { ArgsOf } from '../tool.ts';
import { debuggingInOwnTab } from './own-tab.ts';

const MAX_SIDE_PX = 10_000;
const RELOAD_NOTE = 'A page reads its device, language and time zone as it starts, so reload_tab may change more.';

/** `Intl` knows the proper spelling of a name, and throws for one that does not exist. */
function spelledBy(spell: (text: string) => string | undefined, advice: string) {
  return name().transform((text, context) => {
    try {
      return spell(text.trim());
    } catch {
      context.addIssue({ code: 'custom', message: advice });
      return z.NEVER;
    }
  });
}

const locale = spelledBy((tag) => Intl.getCanonicalLocales(tag.replaceAll('_', '-'))[0], 'Give a tag such as de-DE');
const timezone = spelledBy(
  (timeZone) => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone,
  'Give a time zone such as Europe/Berlin',
);
const degrees = (limit: number) => z.number().min(-limit).max(limit);
const network = z.preprocess((text) => String(text).trim().toLowerCase().replace(/[ _]/g, '-'), z.enum(NETWORKS));

const shape = {
  device: name().optional().describe('Such as "iPhone 15", "Pixel 5" or "iPad Pro landscape"'),
  width: count(1).max(MAX_SIDE_PX).optional(),
  height: count(1).max(MAX_SIDE_PX).optional(),
  color_scheme: z.enum(['light', 'dark']).optional(),
  locale: locale.optional(),
  timezone: timezone.optional(),
  geolocation: z
    .object({ latitude: degrees(90), longitude: degrees(180), accuracy: z.number().min(0).optional() })
    .strict()
    .optional(),
  network: network.optional(),
  reset: flag().describe('Undo all earlier emulation first'),
};

export async function applyEmulation(
  { reset, color_scheme, ...args }: Partial<ArgsOf<typeof shape>>,
  tab: Tab,
  call: Call,
) {
  const debugging = debuggingInOwnTab(tab, call);
  const overrides = await call.session.overrides.of(tab.id, debugging);
  const { device, width, height, locale, timezone, geolocation, network } = args;
  const given = { device, width, height, colorScheme: color_scheme, locale, timezone, geolocation, network };
  const changes = Object.entries(given).filter(([, value]) => value !== undefined);
  const earlier = reset ? {} : overrides.emulation;
  // A new device brings its own size.
  const kept = device ? { ...earlier, width: undefined, height: undefined } : earlier;
  const wanted: Emulation = { ...kept, ...Object.fromEntries(changes) };

  const apply = async () => {
    try {
      return await overrides.inBrowser.emulate(wanted);
    } catch (error) {
      await overrides.inBrowser.emulate(overrides.emulation).catch(ignore);
      if (!/already in effect/.test(String(error))) throw error;
      const message =
        "Another tab that shares this one's process has its own locale or time zone. Reset or close that one.";
      throw new ToolError('unsupported', message);
    }
  };
  const emulating = await debugging.whileAnswering(apply, tab.deadline);
  overrides.emulation = wanted;
  return { emulating, note: (device ?? locale ?? timezone) && RELOAD_NOTE };
}

export const emulate = defineTabTool({
  name: 'emulate',
  description:
    "Make a tab of this session's own behave as on another device, in another place or on a worse network. Each call adds to the last, until reset or the session's end. Needs DevTools.",
  kind: 'reload',
  shape,
  handler: applyEmulation,
});
