#!/usr/bin/env node
import { hasCode, toFailure } from './core/errors.ts';

async function run(argv: string[]): Promise<number> {
  try {
    // An MCP client starts us with no arguments, so that case skips loading the command-line parser.
    if (argv.length === 0) return await (await import('./cli/serve.ts')).serve();
    return await (await import('./cli/program.ts')).runProgram(argv);
  } catch (error) {
    console.error(toFailure(error).error);
    return hasCode(error, 'invalid_arguments', 'invalid_file', 'not_found') ? 2 : 1;
  }
}

const exitCode = await run(process.argv.slice(2));
// A cancelled call may have left a timer, so we exit explicitly, but only once piped output has been flushed.
process.stdout.write('', () => process.exit(exitCode));
