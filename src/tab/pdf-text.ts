import { isMainThread, parentPort, workerData } from 'node:worker_threads';
import { type Deadline, TIMED_OUT } from '../core/deadline.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { runInThread } from '../core/thread.ts';

type Outcome = { pages: string[] } | { isEncrypted: boolean; error: string };

async function extract(bytes: Uint8Array): Promise<Outcome> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  try {
    const { text } = await extractText(await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }));
    return { pages: text.map((page) => page.trim()) };
  } catch (error) {
    return { isEncrypted: (error as Error).name === 'PasswordException', error: messageOf(error) };
  }
}

/** The text of each page. It is extracted in a thread that runs this same module. */
export async function textOfPages(bytes: Uint8Array, deadline: Deadline): Promise<string[]> {
  const outcome = await runInThread<Outcome>(import.meta.url, bytes, deadline);
  if (outcome === TIMED_OUT) throw new ToolError('timed_out', 'The PDF took too long to read. Take a screenshot.');
  if ('pages' in outcome) return outcome.pages;
  throw new ToolError(
    'invalid_file',
    outcome.isEncrypted
      ? 'The PDF is encrypted, and opens only with its password. Ask the person to open it, and take a screenshot.'
      : `The PDF is broken, so its text cannot be read: ${outcome.error}`,
  );
}

if (!isMainThread) parentPort?.postMessage(await extract(workerData));
