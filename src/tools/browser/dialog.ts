import { ToolError } from '../../core/errors.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import { ActionRun } from '../../tab/action.ts';
import { dialogAnswer, promptText } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { reportAction } from './action-report.ts';
import { dialogAnswerOf } from './dialog-answer.ts';

export const handleDialog = defineTabTool({
  name: 'handle_dialog',
  description: "Answer the tab's open alert, confirm or prompt, and report what followed. Needs DevTools.",
  kind: 'act',
  queueing: 'skip',
  shape: { action: dialogAnswer, prompt_text: promptText },
  async handler({ action, prompt_text }, tab, call) {
    const dialogs = requireCapability(tab.link, 'dialogs');
    if (!call.session.tabs.has(tab.id)) await tab.checkAddress();
    const dialog = dialogs.current();
    if (!dialog) throw new ToolError('not_found', 'No dialog is open in this tab.');

    const answer = dialogAnswerOf(call, { dialog: action, prompt_text }) ?? { accept: false };
    const run = new ActionRun(tab);
    const outcome = await run.continueAfterDialog(() => dialogs.answer(dialog, answer));
    const report = await reportAction(call, tab, run, outcome, false);
    run.effects.throwIfRefused();
    return { action: `${action}ed`, handled: dialog, ...report };
  },
});
