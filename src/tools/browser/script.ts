import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { runScript } from '../../tab/script.ts';
import { atMost, count, MAX_VALUE_CHARS, name, tabId, timeout } from '../fields.ts';
import { withTab } from '../targeting.ts';
import { defineTool } from '../tool.ts';

export const executeJavascript = defineTool({
  name: 'execute_javascript',
  title: 'Execute JavaScript',
  description:
    'Run an expression or statements in a tab and get the last value as JSON; await works. It shares the DOM but not the page\'s globals, which world: "main" reaches. Helpers (not in main): A.all(selector, root?), A.one(selector, nth?), A.visible(el), A.describe(el), A.click(el), A.setValue(el, value), A.key(el, key). They check nothing: prefer click and fill.',
  kind: 'script',
  shape: {
    code: atMost(MAX_VALUE_CHARS, name()),
    world: z.enum(['isolated', 'main']).default('isolated'),
    max_chars: count(1).max(MAX_VALUE_CHARS).default(20_000),
    timeout_ms: timeout(15_000),
    tab_id: tabId,
  },
  async handler({ code, world, max_chars, timeout_ms, tab_id }, call) {
    const setting = call.session.host.settingThatBlocksScripts;
    if (setting) {
      throw new ToolError(
        'blocked',
        `A script could get round ${setting}. ARC_MCP_ALLOW_SCRIPTS=1 allows scripts anyway.`,
      );
    }
    const { form, source } = (await import('../../tab/script-source.ts')).compileScript(code);

    return withTab(call, tab_id, 'hold', async (tab) => {
      const timeoutMs = Math.min(timeout_ms, call.deadline.remainingMs);
      const { json, length, lost } = await runScript(tab, { source, world, maxChars: max_chars, timeoutMs });
      const truncated = length > max_chars;
      const note = joinNotes(
        truncated &&
          `The result is the first ${json.length} of ${length} characters of its JSON. Raise max_chars, or return less.`,
        lost.length > 0 &&
          `JSON has no form for ${lost.join(', ')}, so the result has a placeholder there. Return plain data.`,
      );
      return { form, result: truncated ? json : JSON.parse(json), truncated: truncated || undefined, note };
    });
  },
});
