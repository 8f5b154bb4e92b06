import { diff as diffBugs } from '../bugs/diff.ts';
import { readBugFile, verifyBugFile } from '../bugs/file.ts';
import { inspect as inspectBug } from '../bugs/inspect.ts';
import { pageOfBug } from '../bugs/page.ts';
import { generateKeys, readPublicKey } from '../bugs/signing.ts';
import { messageOf, ToolError, toFailure } from '../core/errors.ts';
import { writeAtomically } from '../core/files.ts';
import { readSettings } from '../core/settings.ts';
import { printable } from '../flows/reports/markup.ts';
import { replayWithTools } from '../tools/bugs/replaying.ts';
import type { CaptureFlags } from './bug-capture.ts';
import * as text from './bug-text.ts';
import { withRuntime } from './runtime.ts';

type Flags<Own> = Own & { json?: boolean };

/** Prints a command's result. Whatever keeps it from having one exits 2, since 1 is itself a result. */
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
    return withRuntime(({ host, registry }) => replayWithTools(bug, host, registry, { live, baseUrl, secrets }));
  };
  return report(flags, work, text.replayed, ({ verdict }) => verdict === 'reproduced');
}

export function inspect(file: string, flags: Flags<{ html?: string }>): Promise<number> {
  const { html } = flags;
  const work = async () => {
    const bug = await readBugFile(file);
    if (html !== undefined) {
      await writeAtomically(html, pageOfBug(bug)).catch((error: unknown) => {
        throw new ToolError('invalid_arguments', `${html} cannot be written: ${messageOf(error)}.`);
      });
    }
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
