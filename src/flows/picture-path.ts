import { resolve } from 'node:path';
import { FileRoots } from '../session/file-roots.ts';
import type { Host } from '../session/host.ts';

/** The real path of an expected picture. It may be in the flows folder, which by default is no file root. */
export function admitPicture({ settings, fileRoots }: Host, name: string): Promise<string> {
  const path = resolve(settings.flowsDir, name);
  const flowsFolder = new FileRoots({ ...settings, fileRoots: [settings.flowsDir] });
  return flowsFolder.admit(path).catch(() => fileRoots.admit(path));
}
