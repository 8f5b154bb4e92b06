import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { requireCapability } from '../../drivers/capabilities.ts';
import { ActionRun } from '../../tab/action.ts';
import { defineTabTool } from '../targeting.ts';
import { reportAction } from './action-report.ts';

export const handleDialog = defineTabTool({
  name: 'handle_dialog',
  description: "Answer the tab's open alert, confirm or prompt, and report what followed. Needs DevTools.",
  kind: 'act',
  queueing: 'skip',
  shape: { action: z.enum(['accept', 'dismiss']), prompt_text: z.string().optional() },
  async handler({ action, prompt_text }, tab, call) {
    const dialogs = requireCapability(tab.link, 'dialogs');
    if (!call.session.tabs.has(tab.id)) await tab.checkAddress();
    const dialog = dialogs.current();
    if (!dialog) throw new ToolError('not_found', 'No dialog is open in this tab.');

    const run = new ActionRun(tab);
    const outcome = await run.continueAfterDialog(() => dialogs.answer(action === 'accept', prompt_text));
    const report = await reportAction(call, tab, run, outcome, false);
    run.effects.throwIfRefused();
    return { action: `${action}ed`, handled: dialog, ...report };
  },
});
