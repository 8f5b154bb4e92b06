import { Command, CommanderError } from 'commander';
import { PACKAGE } from '../core/package.ts';
import { SETTINGS } from '../core/settings.ts';
import { ALL_TOOLS } from '../tools/all.ts';
import { addServeCommands } from './serve-commands.ts';

function overview(): string {
  const testing = ALL_TOOLS.filter((tool) => tool.toolset === 'testing').length;
  const settings = Object.values(SETTINGS).map(
    ({ variable, meaning, fallback }) => `  ${variable.padEnd(25)}${meaning} (default: ${fallback})`,
  );
  return [
    '',
    `It serves ${ALL_TOOLS.length - testing} tools, and ${testing} more with ARC_MCP_TOOLSETS=browser,testing.`,
    '',
    'Settings (environment variables):',
    ...settings,
  ].join('\n');
}

/** Runs the command that `argv` names, loading no other, and gives its exit code. */
export async function runProgram(argv: string[]): Promise<number> {
  let exitCode = 0;
  const exitWith = (code: number) => {
    exitCode = code;
  };
  const program = new Command(PACKAGE.name)
    .description("An MCP server that works in the person's own browser. With no command, it serves MCP on stdio.")
    .version(PACKAGE.version, '-v, --version')
    .addHelpText('after', overview)
    .exitOverride();

  addServeCommands(program, exitWith);
  program
    .command('batch <file>')
    .description('Run a JSON list of steps (- for stdin) and print the result')
    .action(async (file) => exitWith(await (await import('./batch.ts')).batch(file)));
  program
    .command('install-browser')
    .description('Get a Chromium, where none is found')
    .action(async () => exitWith(await (await import('./install-browser.ts')).installBrowser()));

  try {
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? 0 : 2;
  }
}
