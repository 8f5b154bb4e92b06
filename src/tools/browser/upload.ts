import { readFile, stat } from 'node:fs/promises';
import { basename, isAbsolute } from 'node:path';
import { z } from 'zod/v3';
import { ADD_DEVTOOLS, ignore, ToolError } from '../../core/errors.ts';
import type { UploadedFile } from '../../page/protocol.ts';
import { actionOptions, name, target } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { act } from './acting.ts';

/** Where input is imitated, the files' bytes are sent inside a script. */
const MAX_INLINE_BYTES = 10_000_000;

const absolutePath = name().refine(isAbsolute, (path) => ({ message: `${path} is not an absolute path.` }));

async function sizeOf(path: string, given: string): Promise<number> {
  const found = await stat(path).catch(ignore);
  if (!found) throw new ToolError('not_found', `There is no file at ${given}.`);
  if (!found.isFile()) throw new ToolError('invalid_arguments', `${given} is not a file.`);
  return found.size;
}

export const uploadFile = defineTabTool({
  name: 'upload_file',
  description:
    'Give local files, by absolute path, to a file input (even hidden), a button that opens a chooser, or a drop zone. Do not click it first.',
  kind: 'act',
  shape: { ...target, paths: z.array(absolutePath).min(1).max(20), ...actionOptions },
  async handler(args, tab, call) {
    const { default: mime } = await import('mime/lite');
    const files: UploadedFile[] = [];
    let bytes = 0;
    for (const given of args.paths) {
      const path = await call.session.host.fileRoots.admit(given);
      const size = await sizeOf(path, given);
      bytes += size;
      if (!tab.link.input && bytes > MAX_INLINE_BYTES) {
        throw new ToolError(
          'unsupported',
          `Over ${MAX_INLINE_BYTES / 1e6} MB cannot be sent through Apple Events. ${ADD_DEVTOOLS}`,
        );
      }
      const base64 = tab.link.input ? undefined : await readFile(path, 'base64');
      files.push({ path, name: basename(path), type: mime.getType(path) ?? '', size, base64 });
    }
    const { selector, nth, exact } = args;
    return act(call, tab, 'upload', { selector, nth, exact, files }, args);
  },
});
