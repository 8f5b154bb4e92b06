import type { Command } from 'commander';

/** Declares `bug` and its commands. */
export function addBugCommands(program: Command, exitWith: (code: number) => void): void {
  const bug = program.command('bug').description('Capture a failure as one file, and replay it without its server');
  async function run(this: Command) {
    exitWith(await (await import('../bug.ts')).runBugCommand(this));
  }
  const command = (usage: string, description: string) =>
    bug.command(usage).description(description).option('--json', 'print the result as JSON').action(run);
  const collect = (name: string, names: string[] = []) => [...names, name];

  command('capture <flow>', 'Run a flow, by name or by file, and write a bug file if it fails; exit 1 if it passes')
    .requiredOption('-o, --output <file>', 'the file to write')
    .option('--sign', 'sign it with the key that keygen made')
    .option('--env <name>', 'the environment to run against')
    .option('--base-url <url>', "use this address in place of the flow's starting origin");
  const replay = command(
    'replay <file>',
    'Replay a file or a gist in a new Chromium; exit 0 if the failure is reproduced, 1 if not',
  )
    .option('--live', 'use the real server, not the recording')
    .option('--base-url <url>', 'use the server at this address')
    .option('--secret <name>', 'let a live replay enter this secret of yours; may be repeated', collect);
  command('inspect <file>', 'Show what a file holds, and what was masked').option(
    '--html <file>',
    'write the whole file as one HTML page',
  );
  command('diff <first> <second>', 'Compare the steps, failures, requests, consoles and versions of two files');
  command(
    'share <file>',
    'Show what is not masked, then upload the file as a secret gist with GITHUB_TOKEN; exit 1 if you decline',
  )
    .option('--public', 'make a public gist')
    .option('-y, --yes', 'do not ask');
  const toFlow = command('to-flow <file>', 'Save the steps as a flow that fails until the fault is mended')
    .option('--name <name>', "the flow's name (default: the captured flow's, with -regression)")
    .option('--suite <name>', "the flow's suite")
    .option('--setup <flow>', 'the saved flow that signs in first')
    .option('--no-setup', 'leave out the setup that the file names')
    .option('--force', 'replace a flow of that name');
  for (const each of [replay, toFlow]) {
    each
      .option('--verify-signature', 'refuse a file without a good signature')
      .option('--key <file>', 'refuse a file that this public key did not sign');
  }
  command('keygen', 'Make a signing key in the state folder').option('--force', 'replace the key that is there');
  command('verify <file>', 'Check the signature and every entry; exit 1 if that fails').option(
    '--key <file>',
    "the signer's public key",
  );
}
