import { ToolError } from '../../../core/errors.ts';
import type { Dialect } from '../dialect.ts';
import { AppleEventError } from '../errors.ts';
import type { NoAnswerReason } from './evidence.ts';

export function unproven(): ToolError {
  return new ToolError(
    'tab_unresponsive',
    'Safari has no tab ids, and the server can no longer tell which tab this is. The tab may have gone to another ' +
      'site by itself, or may be showing a file or a dialog. Call list_tabs, and use the id that the tab has there.',
  );
}

export function sharesItsAddress(): ToolError {
  return new ToolError(
    'unsupported',
    'Safari has no tab ids, and more than one tab has had this address, so nothing was done. The server has now ' +
      'given each of them that is loaded an id of its own. Call list_tabs, and use the new id.',
  );
}

export function cannotAnswer(dialect: Dialect, reason: NoAnswerReason): ToolError {
  if (reason === 'scripts-off') {
    return new AppleEventError(dialect, { reason: dialect.scriptsOff.errorNumber, message: '' }, false);
  }
  const messages = {
    'no-page':
      'The tab has no page that can run a script. It may be showing a file or the Start Page, or it may not be ' +
      'loaded yet. Call switch_to_tab to load it.',
    'no-reply':
      'The tab does not answer. It may be busy, or showing a dialog, which the person must close. ' +
      'Call switch_to_tab to show them the tab.',
  };
  return new ToolError('tab_unresponsive', messages[reason]);
}

export function cannotBeSure(what: string, why: string): ToolError {
  return new ToolError(
    'unsupported',
    `Safari can ${what} a tab only by its position, and ${why}, so nothing was done. ` +
      'Try again, or ask the person to do it.',
  );
}

const REMEDIES = {
  close:
    'No script can close this tab, since it has a history or shows no page. Ask the person to close it, or leave it. ' +
    'A tab that has stayed on its first page can be closed.',
  navigate: 'No script can send this tab to that address. Open the address in a new tab.',
};

export function onlyByPosition(verb: keyof typeof REMEDIES): ToolError {
  return new ToolError(
    'unsupported',
    `${REMEDIES[verb]} Safari itself can ${verb} a tab only by its position, which another tab may take at any moment, ` +
      'so nothing was done. The person has ruled that out with ARC_MCP_SAFARI_BY_POSITION=0.',
  );
}
