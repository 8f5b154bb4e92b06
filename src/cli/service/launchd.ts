import { homedir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { type Job, runCommand, runOrThrow, type ServiceManager } from './manager.ts';

const LABEL = 'arc-control-mcp';
const UNLOAD_TIMEOUT_MS = 10_000;

function string(text: string): string {
  return `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
}

function commandIn(file: string): string[] {
  const [, array = ''] = /<key>ProgramArguments<\/key>(.*?)<\/array>/s.exec(file) ?? [];
  return [...array.matchAll(/<string>(.*?)<\/string>/g)].map(([, text = '']) =>
    text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
  );
}

/** The job is `Interactive` because launchd throttles the CPU and disk of any other kind. */
function render({ command, env, folder }: Job, log: string): string {
  const variables = Object.entries(env).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>WorkingDirectory</key>${string(folder)}
  <key>StandardErrorPath</key>${string(log)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}

export function launchd(): ServiceManager {
  const path = join(homedir(), 'Library/LaunchAgents', `${LABEL}.plist`);
  const log = join(homedir(), 'Library/Logs', `${LABEL}.log`);
  // Only an agent in the graphical session may send Apple Events.
  const domain = `gui/${userInfo().uid}`;
  const target = `${domain}/${LABEL}`;
  const describe = () => runCommand('launchctl', ['print', target]);

  async function stop(): Promise<void> {
    if ((await describe()).failed) return;
    // `bootout` may fail or return while the job is still stopping, so we poll until launchd no longer lists it.
    const { stderr } = await runCommand('launchctl', ['bootout', target]);
    const isGone = await new Deadline(UNLOAD_TIMEOUT_MS).until(async () => (await describe()).failed);
    if (!isGone) throw new ToolError('blocked', `launchd still has ${target}. ${stderr}`.trim());
  }

  return {
    path,
    log,
    render: (job) => render(job, log),
    commandIn,
    async start() {
      await stop();
      await makePrivateFolder(dirname(log));
      await runOrThrow('launchctl', ['enable', target]);
      await runOrThrow('launchctl', ['bootstrap', domain, path]);
    },
    stop,
    pid: async () => Number(/^\s*pid = (\d+)$/m.exec((await describe()).stdout)?.[1]) || undefined,
  };
}
