import { Command, CommanderError, Help, InvalidArgumentError } from 'commander';
import { messageOf } from '../core/errors.ts';
import { PACKAGE } from '../core/package.ts';
import { SETTINGS } from '../core/settings.ts';
import { BROWSER_TOOLSET } from '../tools/browser/toolset.ts';
import { TESTING_TOOLSET } from '../tools/testing/toolset.ts';
import { addBugCommands } from './bug/commands.ts';
import { addServeCommands } from './serve-commands.ts';

function overview(): string {
  const help = new Help();
  help.prepareContext({ helpWidth: process.stdout.columns });
  const width = Math.max(...Object.values(SETTINGS).map(({ variable }) => variable.length));
  const settings = Object.values(SETTINGS).map(({ variable, meaning, fallback }) =>
    help.formatItem(variable, width, `${meaning} (default: ${fallback})`, help),
  );
  return `
It serves ${BROWSER_TOOLSET.tools.length} tools, and ${TESTING_TOOLSET.tools.length} more with ARC_MCP_TOOLSETS=browser,testing.
The toolset devtools adds emulation, mocks and storage.

Settings (environment variables):
${settings.join('\n')}`;
}

/** The flag sets the variable, so that every command, and a service that one installs, reads it in the same way. */
function chooseBrowser(name: string): void {
  try {
    process.env[SETTINGS.browser.variable] = SETTINGS.browser.read(name);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

function exitWith(code: number): void {
  process.exitCode = code;
}

/** Runs the command that `argv` names. Each command's module is loaded on demand. */
export async function runProgram(argv: string[]): Promise<void> {
  const program = new Command(PACKAGE.name)
    .description('An MCP server that lets an agent work in your own browser. With no command, it serves MCP on stdio.')
    .version(PACKAGE.version, '-v, --version')
    .option('--browser <name>', `the browser to drive, as in ${SETTINGS.browser.variable}`, chooseBrowser)
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', overview)
    .exitOverride();

  addServeCommands(program);
  program
    .command('batch <file>')
    .description('Run the steps in a JSON file, or on stdin with -, and print the result')
    .action(async (file) => exitWith(await (await import('./batch.ts')).batch(file)));
  program
    .command('run [flows...]')
    .description('Run the flows that you name by name or by file, or else all saved flows')
    .option('--suite <name>', 'run only the flows of this suite')
    .option('--env <name>', 'the environment to run against')
    .option('--base-url <url>', "use this address in place of each flow's starting origin")
    .option('--failed', 'run only the flows that failed when they last ran')
    .option('--workers <count>', 'how many flows run at once on Chromium (default: one for each core, up to 4)')
    .option('--retries <count>', 'how many more times to try a flow that fails')
    .option('--shard <index/total>', 'run only one part of the flows, such as 1/4')
    .option('--no-heal', 'fail an action whose selector matches nothing, even if the control was only renamed')
    .option('--fail-on-page-errors', 'fail a flow that meets an uncaught exception or a failed request')
    .option('--update-screenshots', 'write the expected pictures that are missing or differ')
    .option('--junit <file>', 'write a JUnit XML report')
    .option('--html <file>', 'write an HTML report')
    .option('--bugs <folder>', 'write a bug file for each attempt that fails')
    .option('--json', 'print the result as JSON, and progress on stderr')
    .action(async (targets, flags) => exitWith(await (await import('./run.ts')).run(targets, flags)));
  program
    .command('impact <old> <new>')
    .description('Compare two OpenAPI files, and name the flows that call what has changed')
    .option('--json', 'print the result as JSON')
    .action(async (old, current, flags) => exitWith(await (await import('./impact.ts')).impact(old, current, flags)));
  program
    .command('setup')
    .description('Add this server to your MCP clients, for the browser that you choose')
    .option('--client <names...>', 'claude-code, claude-desktop, cursor, vscode or codex (default: all that are found)')
    .option('--yes', 'ask nothing, and take the suggested answers')
    .option('--dry-run', 'only show what would change')
    .option('--remove', 'take the server out of the clients')
    .action(async (flags) => exitWith(await (await import('./setup.ts')).setup(flags)));
  program
    .command('doctor')
    .description('Check the set-up, and say how to fix what fails')
    .option('--live', 'also try the browser, in a new tab on a test page that this command serves')
    .option('--json', 'print the report as JSON')
    .action(async (options) => exitWith(await (await import('./doctor.ts')).doctor(options)));
  addBugCommands(program, exitWith);
  program
    .command('prune')
    .description('Remove old downloads and state, and the files that killed processes left behind')
    .option('--older-than <age>', 'how old downloads, records of tabs and hints must be, such as 30m, 12h or 7d', '7d')
    .option('--dry-run', 'only list what would be removed')
    .option('--json', 'print the result as JSON')
    .action(async (flags) => exitWith(await (await import('./prune.ts')).prune(flags)));
  program
    .command('install-browser')
    .description('Install a Chromium for the server to start, if there is none')
    .action(async () => (await import('./install-browser.ts')).installBrowser());

  try {
    const { operands, unknown } = program.parseOptions([...argv]);
    const namesNoCommand = operands.length === 0 && unknown.length === 0;
    await program.parseAsync(namesNoCommand ? ['serve'] : argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    exitWith(error.exitCode === 0 ? 0 : 2);
  }
}
