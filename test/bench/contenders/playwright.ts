import { peerProgram } from '../peers.ts';
import { type Contender, refIn, SIGN_IN_LINES } from './contender.ts';

const FASTEST = ['--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'];

const refFor = (snapshot: string, line: RegExp) => refIn(snapshot, line, /\[ref=(\w+)\]/);

export const playwright: Contender = {
  name: 'Playwright MCP',
  command: (chromium) => ({
    command: process.execPath,
    args: [peerProgram('playwright-mcp'), '--headless', '--isolated', '--executable-path', chromium, ...FASTEST],
  }),
  jobs(call) {
    const navigate = (url: string) => call('browser_navigate', { url });
    const snapshot = () => call('browser_snapshot');
    async function readForm(url: string) {
      await navigate(url);
      const outline = await snapshot();
      return SIGN_IN_LINES.map((line) => refFor(outline, line));
    }
    return {
      navigate,
      evaluate: (expression) => call('browser_evaluate', { function: `() => ${expression}` }),
      targets: (outline, line, css) => [refFor(outline, line), css],
      click: (target) => call('browser_click', { target }),
      fill: (target, text) => call('browser_type', { target, text }),
      expectText: (text) => call('browser_wait_for', { text }),
      wholeSnapshots: [snapshot],
      signIns: [
        async (url, account) => {
          const [email, password, button] = await readForm(url);
          const fields = [
            { target: email, name: 'Email', type: 'textbox', value: account.email },
            { target: password, name: 'Password', type: 'textbox', value: account.password },
          ];
          await call('browser_fill_form', { fields });
          await call('browser_click', { target: button });
          return call('browser_wait_for', { text: 'Welcome' });
        },
        async (url, account) => {
          const [email, password, button] = await readForm(url);
          const code = `async (page) => {
            await page.locator('aria-ref=${email}').fill(${JSON.stringify(account.email)});
            await page.locator('aria-ref=${password}').fill(${JSON.stringify(account.password)});
            await page.locator('aria-ref=${button}').click();
            return page.getByText('Welcome').textContent();
          }`;
          return call('browser_run_code_unsafe', { code });
        },
      ],
    };
  },
};
