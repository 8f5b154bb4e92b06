import { ToolError } from '../../../core/errors.ts';
import type { Dialect } from '../dialect.ts';
import { AppleEventError } from '../errors.ts';
import type { Silence } from './evidence.ts';

export function unproven(): ToolError {
  return new ToolError(
    'tab_unresponsive',
    'Safari has no tab ids, and no tab can now show that it is this one. It may have gone to another site by itself, ' +
      'or be showing a file or a dialog. Call list_tabs, and name the tab by the id that it has there.',
  );
}

export function sharesItsAddress(): ToolError {
  return new ToolError(
    'unsupported',
    'Safari has no tab ids, and more than one tab has had this address, so nothing was done. Those that are loaded ' +
      'have now been told apart: call list_tabs, and use the new id.',
  );
}

export function cannotAnswer(dialect: Dialect, silence: Silence): ToolError {
  if (silence === 'scripts-off') {
    return new AppleEventError(dialect, { reason: dialect.scriptsOff.errorNumber, message: '' }, false);
  }
  const causes = {
    'no-page':
      'shows no page that runs scripts: it is not loaded, or shows a file or the Start Page. If it is not loaded',
    'no-reply': 'does not answer. It may be busy, or showing a dialog, which the person must close. To show it to them',
  };
  return new ToolError('tab_unresponsive', `The tab ${causes[silence]}, call switch_to_tab.`);
}

export function cannotBeSure(what: string, why: string): ToolError {
  return new ToolError(
    'unsupported',
    `Safari can ${what} a tab only by its position, and ${why}, so nothing was done. Try again, or ask the person to.`,
  );
}

const WAYS_OUT = {
  close:
    'No script can close this tab, since it has a history or shows no page. Ask the person to close it, or leave it. ' +
    'A tab that has stayed on its first page can be closed.',
  navigate: 'No script can send this tab to that address. Open the address in a new tab.',
};

export function onlyByPosition(verb: keyof typeof WAYS_OUT): ToolError {
  return new ToolError(
    'unsupported',
    `${WAYS_OUT[verb]} Safari itself can ${verb} a tab only by its position, which another tab may take at any moment, ` +
      'so nothing was done. The person has ruled that out with ARC_MCP_SAFARI_BY_POSITION=0.',
  );
}
