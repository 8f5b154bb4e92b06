import { execute as executeAsArc } from '../arc/execute.ts';
import { fail } from '../stand-in/errors.ts';
import type { Dia } from './app.ts';

const FLAG_IS_OFF = 'JavaScript execution via AppleScript requires the --enable-applescript-javascript launch flag.';

/** Nothing says when Dia leaves a script unanswered, so it does wherever Arc does. */
function run(app: Dia, { window, tab }, script: string) {
  return executeAsArc(app, { window, tab: { page: tab.page, ownerWindow: window } }, script);
}

/** It is not known whether a script that comes too early runs, so `earlyScriptsRun` is always, never or alternately. */
function replyEmpty(app: Dia, { page }, script: string) {
  const { earlyScriptsRun } = app.settings;
  const runs = earlyScriptsRun === 'alternately' ? app.emptyReplies % 2 === 0 : earlyScriptsRun === 'always';
  app.emptyReplies++;
  if (runs && page && !page.showsOwnPage) page.execute(script).catch(() => undefined);
  return '';
}

/** The gap is counted from the last script's start or end, whichever is later, and an empty reply starts it again. */
export async function execute(app: Dia, objects, script: string) {
  if (app.settings.javascriptSwitchOff) fail(-10006, FLAG_IS_OFF);
  const isEarly = performance.now() - app.lastScriptAt < app.settings.scriptGapMs;
  app.lastScriptAt = performance.now();
  const reply = await (isEarly ? replyEmpty(app, objects.tab, script) : run(app, objects, script));
  app.lastScriptAt = performance.now();
  return reply;
}
