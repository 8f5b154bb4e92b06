import { createInterface } from 'node:readline';

/** Gives nothing at the end of the input, and for Ctrl-C. */
export async function ask(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: `${question} ` });
  terminal.prompt();
  try {
    for await (const answer of terminal) return answer.trim();
    return undefined;
  } finally {
    terminal.close();
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test((await ask(`${question} [y/N]`)) ?? '');
}
