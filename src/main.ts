#!/usr/bin/env node
import { hasCode, toFailure } from './core/errors.ts';

const argv = process.argv.slice(2);
try {
  // An MCP client starts us with no arguments, so that case skips loading the command-line parser.
  if (argv.length === 0) await (await import('./cli/serve.ts')).serve();
  else await (await import('./cli/program.ts')).runProgram(argv);
} catch (error) {
  console.error(toFailure(error).error);
  process.exitCode = hasCode(error, 'invalid_arguments', 'invalid_file', 'not_found') ? 2 : 1;
}
// A cancelled call may have left a timer, so we exit explicitly, but only once piped output has been flushed.
process.stdout.write('', () => process.exit());
