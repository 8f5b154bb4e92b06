import { ToolError } from '../../core/errors.ts';
import { type Debugging, requireCapability } from '../../drivers/capabilities.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';

export function debuggingInOwnTab(tab: Tab, { session, tool }: Call): Debugging {
  if (session.tabs.has(tab.id)) return requireCapability(tab.link, 'debugging');
  throw new ToolError('blocked', `${tool.name} works only in this session's own tabs. Open the page with open_url.`);
}
