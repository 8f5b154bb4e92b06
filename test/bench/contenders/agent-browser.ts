import { chmodSync } from 'node:fs';
import { peerFile } from '../peers.ts';
import { type Contender, refIn, SIGN_IN_LINES } from './contender.ts';

const refFor = (snapshot: string, line: RegExp) => `@${refIn(snapshot, line, /\bref=(e\d+)/)}`;

/** The native program, without the Node script that npm puts in front of it. */
function nativeProgram() {
  const program = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  // Its install script, which is not run, would have done this.
  chmodSync(program, 0o755);
  return program;
}

export const agentBrowser: Contender = {
  name: 'agent-browser',
  command: (chromium, folder) => ({
    command: nativeProgram(),
    args: ['mcp'],
    env: {
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      AGENT_BROWSER_EXECUTABLE_PATH: chromium,
      AGENT_BROWSER_SOCKET_DIR: folder,
      AGENT_BROWSER_AUTOSAVE_INTERVAL_MS: '0',
      // Its daemon then exits by itself if the benchmark is killed.
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '60000',
    },
  }),
  jobArgs: ['--tools', 'core,debug'],
  jobs(call) {
    const run = (command: string, args = {}) => call(`agent_browser_${command}`, args);
    const batch = (...commands: string[][]) => run('batch', { commands, bail: true });
    return {
      navigate: (url) => run('open', { url }),
      evaluate: (script) => run('eval', { script }),
      targets: (snapshot, line, css) => [refFor(snapshot, line), css],
      click: (selector) => run('click', { selector }),
      fill: (selector, text) => run('fill', { selector, text }),
      expectText: (text) => run('wait_for_text', { text }),
      wholeSnapshots: [false, true].map((compact) => () => run('snapshot', { interactive: false, compact })),
      signIns: [
        async (url, account) => {
          const snapshot = await batch(['open', url], ['snapshot', '-i']);
          const [email, password, button] = SIGN_IN_LINES.map((line) => refFor(snapshot, line));
          return batch(
            ['fill', email, account.email],
            ['fill', password, account.password],
            ['click', button],
            ['wait', '--text', 'Welcome'],
          );
        },
      ],
      cleanUp: () => run('close'),
    };
  },
};
