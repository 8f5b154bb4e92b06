import { homedir } from 'node:os';
import { join } from 'node:path';
import { tryParseJson } from '../../core/text.ts';
import { type Job, runCommand, runOrThrow, type ServiceManager } from './manager.ts';

const UNIT = 'arc-control-mcp.service';

/** systemd reads C escapes inside quotes, and expands `%` everywhere. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll('%', '%%');
}

/** In a command's arguments it expands `$` too. */
function commandLine([program = '', ...args]: string[]): string {
  return [program, ...args.map((arg) => arg.replaceAll('$', () => '$$'))].map(quote).join(' ');
}

function commandIn(file: string): string[] {
  const words = /^ExecStart=.*/m.exec(file)?.[0].match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const [program, ...args] = words.map((word) => String(tryParseJson(word) ?? word).replaceAll('%%', '%'));
  return program === undefined ? [] : [program, ...args.map((arg) => arg.replaceAll('$$', '$'))];
}

/** A user unit starts in the home folder by itself. */
function render({ command, env }: Job): string {
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`);
  return `[Unit]
Description=arc-control-mcp HTTP daemon

[Service]
ExecStart=${commandLine(command)}
${variables.join('\n')}
Restart=always
RestartSec=2
# 2 is a bad setting, which no restart mends; 143 is a clean stop.
RestartPreventExitStatus=2
SuccessExitStatus=143
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

export function systemd(): ServiceManager {
  const systemctl = (...args: string[]) => runOrThrow('systemctl', ['--user', ...args]);
  return {
    path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', UNIT),
    log: `\`journalctl --user -u ${UNIT}\``,
    render,
    commandIn,
    async start() {
      await systemctl('daemon-reload');
      await systemctl('enable', UNIT);
      await systemctl('restart', UNIT);
    },
    stop: () => systemctl('disable', '--now', UNIT),
    afterUninstall: () => systemctl('daemon-reload'),
    async pid() {
      const { stdout } = await runCommand('systemctl', ['--user', 'show', '--property=MainPID', '--value', UNIT]);
      return Number(stdout) || undefined;
    },
  };
}
