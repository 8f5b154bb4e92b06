import { diff as diffBugs } from '../bugs/diff.ts';
import { readBugFile, verifyBugFile, writeOutput } from '../bugs/file.ts';
import { bugAsHtml } from '../bugs/html.ts';
import { inspect as inspectBug } from '../bugs/inspect.ts';
import { replay as replayBug } from '../bugs/replay.ts';
import { generateKeys, readPublicKey } from '../bugs/signing.ts';
import { toFailure } from '../core/errors.ts';
import { readSettings } from '../core/settings.ts';
import { printable } from '../flows/reports/markup.ts';
import { baseUrlFrom, toolRunnerFor } from '../tools/flows/tool-runner.ts';
import type { CaptureFlags } from './bug-capture.ts';
import * as text from './bug-text.ts';
import { withRuntime } from './runtime.ts';

type Flags<Own> = Own & { json?: boolean };

/** Prints a command's result. An error exits with 2, because 1 means a negative result. */
async function report<Result extends object>(
  { json }: Flags<unknown>,
  work: () => Promise<Result>,
  linesOf: (result: Result) => text.Lines,
  isSuccess: (result: Result) => boolean = () => true,
): Promise<number> {
  try {
    const result = await work();
    const lines = linesOf(result).filter((line) => typeof line === 'string');
    console.log(json ? JSON.stringify({ ok: true, ...result }) : printable(lines.join('\n')));
    return isSuccess(result) ? 0 : 1;
  } catch (error) {
    if (json) console.log(JSON.stringify({ ok: false, ...toFailure(error) }));
    console.error(printable(toFailure(error).error));
    return 2;
  }
}

const keyAt = async (path: string | undefined) => (path === undefined ? undefined : readPublicKey(path));

export function capture(flow: string, flags: Flags<CaptureFlags>): Promise<number> {
  const work = async () => (await import('./bug-capture.ts')).captureFlow(flow, flags);
  return report(flags, work, text.captured, ({ captured }) => captured);
}

type ReplayFlags = { live?: boolean; baseUrl?: string; secret?: string[]; verifySignature?: boolean; key?: string };

export function replay(file: string, flags: Flags<ReplayFlags>): Promise<number> {
  const { live, baseUrl, secret: secrets, verifySignature, key } = flags;
  const work = async () => {
    const bug = await readBugFile(file, (await keyAt(key)) ?? (verifySignature ? 'anyone' : undefined));
    const options = { live, baseUrl: baseUrlFrom(baseUrl), secrets };
    return withRuntime(({ host, registry }) => replayBug(bug, toolRunnerFor(host, registry), options));
  };
  return report(flags, work, text.replayed, ({ verdict }) => verdict === 'reproduced');
}

export function inspect(file: string, flags: Flags<{ html?: string }>): Promise<number> {
  const { html } = flags;
  const work = async () => {
    const bug = await readBugFile(file);
    if (html !== undefined) await writeOutput(html, bugAsHtml(bug));
    return { ...inspectBug(bug), html };
  };
  return report(flags, work, text.inspected);
}

export function diff(first: string, second: string, flags: Flags<unknown>): Promise<number> {
  return report(flags, async () => diffBugs(await readBugFile(first), await readBugFile(second)), text.compared);
}

export function keygen(flags: Flags<{ force?: boolean }>): Promise<number> {
  return report(flags, () => generateKeys(readSettings().stateDir, Boolean(flags.force)), text.generated);
}

export function verify(file: string, flags: Flags<{ key?: string }>): Promise<number> {
  const work = async () => verifyBugFile(file, await keyAt(flags.key));
  return report(flags, work, text.verified, ({ valid }) => valid);
}
