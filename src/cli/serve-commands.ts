import { isIP } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { wholeNumberIn } from '../core/text.ts';

const MAX_IDLE_S = 7 * 24 * 3_600;

function wholeNumber(min: number, max: number) {
  return (text: string) => {
    const number = wholeNumberIn(text, min, max);
    if (number !== undefined) return number;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

function hostName(text: string): string {
  const host = text.replace(/^\[(.*)\]$/, '$1');
  if (/^[\w.:-]+$/.test(host) && (isIP(host) || !host.includes(':'))) return host;
  throw new InvalidArgumentError('Give a name or an IP address, with no scheme or port.');
}

function withDaemonOptions(command: Command, minPort: number): Command {
  return command
    .option('--port <number>', 'the port to listen on', wholeNumber(minPort, 65_535), 7331)
    .option('--host <name>', 'the address to listen on', hostName, '127.0.0.1')
    .option('--idle-timeout <seconds>', 'end a session that is unused for this long', wholeNumber(1, MAX_IDLE_S), 1800);
}

/** Declares `serve` and `service`, which share the daemon's options. */
export function addServeCommands(program: Command): void {
  const serve = program.command('serve').description('Serve MCP on stdio, or with --http as a daemon');
  withDaemonOptions(serve.option('--http', 'serve Streamable HTTP at /mcp'), 0).action(async (options) => {
    if (options.http) return (await import('./serve-http.ts')).serveHttp(options);
    const daemonOption = serve.options.find((option) => serve.getOptionValueSource(option.attributeName()) === 'cli');
    if (daemonOption) serve.error(`error: ${daemonOption.long} needs --http`);
    await (await import('./serve.ts')).serve();
  });

  const service = program.command('service').description('Keep the daemon running, through launchd or systemd');
  const load = () => import('./service.ts');
  withDaemonOptions(service.command('install'), 1)
    .description('Start the daemon now and at every login, with the settings of this shell')
    .option('--print', 'only show the file that would be installed')
    .action(async (options) => (await load()).install(options));
  service
    .command('uninstall')
    .description('Stop the daemon and remove its file')
    .action(async () => (await load()).uninstall());
  service
    .command('status')
    .description('Say whether the daemon is installed and answering; exit 1 if not')
    .action(async () => (await load()).status());
}
