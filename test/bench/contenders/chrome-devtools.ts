import { peerProgram } from '../peers.ts';
import { type Contender, refIn, SIGN_IN_LINES } from './contender.ts';

const OFFLINE = ['--no-usage-statistics', '--no-performance-crux'];

const refFor = (snapshot: string, line: RegExp) => refIn(snapshot, line, /uid=(\w+)/);

export const chromeDevTools: Contender = {
  name: 'Chrome DevTools MCP',
  command: (chromium) => ({
    command: process.execPath,
    args: [peerProgram('chrome-devtools-mcp'), '--headless', '--isolated', '--executablePath', chromium, ...OFFLINE],
    env: {
      CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
      CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
      CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY: '1',
    },
  }),
  jobs(call) {
    const onPage = (tool: string, args = {}) => call(tool, { pageId: 1, ...args });
    const navigate = (url: string) => onPage('navigate_page', { url });
    const snapshot = () => onPage('take_snapshot');
    return {
      navigate,
      evaluate: (expression) => onPage('evaluate_script', { function: `() => ${expression}`, waitForStableDom: false }),
      targets: (outline, line) => [refFor(outline, line)],
      click: (uid) => onPage('click', { uid }),
      fill: (uid, value) => onPage('fill', { uid, value }),
      expectText: (text) => onPage('wait_for', { text: [text] }),
      wholeSnapshots: [snapshot],
      signIns: [
        async (url, account) => {
          await navigate(url);
          const outline = await snapshot();
          const [email, password, button] = SIGN_IN_LINES.map((line) => refFor(outline, line));
          const elements = [
            { uid: email, value: account.email },
            { uid: password, value: account.password },
          ];
          await onPage('fill_form', { elements });
          return onPage('click', { uid: button, includeSnapshot: true });
        },
      ],
    };
  },
};
