import { ToolError } from '../core/errors.ts';

export function tabNotFound(tabId: string): ToolError {
  return new ToolError('tab_not_found', `No tab has the id ${tabId}; it may have been closed. Call list_tabs.`);
}

/** For a change that was sent to the browser, and not seen to happen. */
export function outcomeUnknown(what: string): ToolError {
  return new ToolError('outcome_unknown', `${what} Check what happened before you repeat it.`);
}
