import { join } from 'node:path';
import { MAIN } from '../../support/server.ts';
import { OURS } from '../report.ts';
import { type Contender, refIn, SIGN_IN_LINES } from './contender.ts';

const refFor = (snapshot: string, line: RegExp) => `ref=${refIn(snapshot, line, /\[(e\d+)\]/)}`;

export const ours: Contender = {
  name: OURS,
  command: (chromium, folder) => ({
    command: process.execPath,
    args: [MAIN],
    env: {
      ARC_MCP_BROWSER: 'chromium',
      ARC_MCP_HEADLESS: '1',
      ARC_MCP_CHROMIUM: chromium,
      ARC_MCP_STATE_DIR: join(folder, 'state'),
    },
  }),
  jobs(call) {
    let hasTab = false;
    function open(url: string, options = {}) {
      const reply = call('open_url', { url, new_tab: !hasTab, ...options });
      hasTab = true;
      return reply;
    }
    return {
      navigate: open,
      evaluate: (code) => call('execute_javascript', { code }),
      targets: (snapshot, line, css) => [refFor(snapshot, line), css],
      click: (selector) => call('click', { selector }),
      fill: (selector, value) => call('fill', { selector, value }),
      expectText: (text) => call('expect', { text }),
      wholeSnapshots: [() => call('snapshot', { max_chars: 1_000_000 })],
      signIns: [
        async (url, account) => {
          const snapshot = await open(url, { snapshot: true });
          const [email, password, button] = SIGN_IN_LINES.map((line) => refFor(snapshot, line));
          const fields = [
            { selector: email, value: account.email },
            { selector: password, value: account.password },
          ];
          const steps = [
            { tool: 'fill_form', args: { fields } },
            { tool: 'click', args: { selector: button } },
            { tool: 'expect', args: { selector: 'h1', text: 'Welcome' } },
          ];
          return call('batch', { steps });
        },
      ],
    };
  },
};

export const oursBrief: Contender = {
  ...ours,
  command(chromium, folder) {
    const command = ours.command(chromium, folder);
    return { ...command, env: { ...command.env, ARC_MCP_REPLIES: 'brief' } };
  },
};
