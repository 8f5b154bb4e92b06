import { z } from 'zod/v3';
import { ADD_DEVTOOLS, ToolError } from '../../core/errors.ts';
import { ActionRun } from '../../tab/action.ts';
import { defineTabTool } from '../targeting.ts';
import { reportAction } from './acting.ts';

export const handleDialog = defineTabTool({
  name: 'handle_dialog',
  title: 'Handle dialog',
  description: "Answer the tab's open alert, confirm or prompt, and report what followed. Needs DevTools.",
  kind: 'act',
  queueing: 'skip',
  shape: { action: z.enum(['accept', 'dismiss']), prompt_text: z.string().optional() },
  async handler({ action, prompt_text }, tab, call) {
    const { devtools } = tab.link;
    if (!devtools) {
      throw new ToolError('unsupported', `Apple Events cannot answer a dialog: ask the person to. ${ADD_DEVTOOLS}`);
    }
    if (!call.session.tabs.has(tab.id)) await tab.checkAddress();
    const { dialog } = devtools.state;
    if (!dialog) throw new ToolError('not_found', 'No dialog is open in this tab.');

    const answer = () => devtools.answerDialog(action === 'accept', prompt_text);
    const run = new ActionRun(tab);
    const { interruption } = devtools;
    devtools.interruption = undefined;
    const ending = await run.followUp(answer, interruption);
    return { action: `${action}ed`, handled: dialog, ...(await reportAction(call, tab, run, ending, false)) };
  },
});
