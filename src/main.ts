#!/usr/bin/env node
import { hasCode, toFailure } from './core/errors.ts';

async function run(argv: string[]): Promise<number> {
  try {
    // A client starts the server with no arguments, and should not wait for the command line's parser to load.
    if (argv.length === 0) return await (await import('./cli/serve.ts')).serve();
    return await (await import('./cli/program.ts')).runProgram(argv);
  } catch (error) {
    console.error(toFailure(error).error);
    return hasCode(error, 'invalid_arguments', 'invalid_file', 'not_found') ? 2 : 1;
  }
}

const exitCode = await run(process.argv.slice(2));
// Output to a pipe is written in the background, and a call that was cut off may have left a timer.
process.stdout.write('', () => process.exit(exitCode));
