import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import mime from 'mime/lite';
import { messageOf, ToolError } from '../core/errors.ts';
import { isMissingFile } from '../core/files.ts';
import { filesOf, withFilesMoved } from '../flows/composition.ts';
import type { Flow, Step } from '../flows/format.ts';
import { admitPicture } from '../flows/picture-path.ts';
import { pictureOf } from '../flows/steps.ts';
import type { Host } from '../session/host.ts';
import { type BugMetadata, MAX_UPLOADS, type Upload } from './format.ts';

const MAX_FILE_BYTES = 8_000_000;
const MAX_TOTAL_BYTES = 16_000_000;
const KEPT_PATH = /^uploads\/(\d+)\/([^./\\\0][^/\\\0]*)$/;

const picturesIn = (flows: Flow[]) => flows.flatMap(({ steps }) => steps.flatMap((step) => pictureOf(step) ?? []));
const pathsIn = (flows: Flow[]) =>
  new Set([...flows.flatMap(({ steps }) => steps.flatMap(filesOf)), ...picturesIn(flows)]);

function withPaths(flows: Flow[], moved: Map<string, string>): Flow[] {
  const move = (path: string) => moved.get(path) ?? path;
  return flows.map((flow) => ({ ...flow, steps: flow.steps.map((step) => withFilesMoved(step, move)) }));
}

async function readUpload(given: string, kept: Upload[], admit: (path: string) => Promise<string>): Promise<Upload> {
  if (given.includes('{{')) throw new Error('its path was only known while the flow ran');
  const path = await admit(given);
  const found = await stat(path);
  if (!found.isFile()) throw new Error('it is not a file');
  if (found.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES / 1e6} MB`);
  const total = kept.reduce((sum, { content }) => sum + content.length, found.size);
  if (total > MAX_TOTAL_BYTES || kept.length >= MAX_UPLOADS) {
    throw new Error(`the uploads are over the limit of ${MAX_TOTAL_BYTES / 1e6} MB or ${MAX_UPLOADS} files`);
  }
  return { type: mime.getType(path) ?? '', content: await readFile(path) };
}

/** Reads the files that the flows upload and the pictures that they expect, and makes the steps name those copies. */
export async function keepUploads(flows: Flow[], host: Host) {
  const uploads: Upload[] = [];
  const missing: string[] = [];
  const moved = new Map<string, string>();
  const pictures = picturesIn(flows);
  for (const path of pathsIn(flows)) {
    const isPicture = pictures.includes(path);
    const admit = (given: string) => (isPicture ? admitPicture(host, given) : host.fileRoots.admit(given));
    try {
      const index = uploads.push(await readUpload(path, uploads, admit)) - 1;
      moved.set(path, `uploads/${index}/${basename(path)}`);
    } catch (error) {
      const reason = isMissingFile(error) ? 'there is no such file' : messageOf(error).replace(/\.$/, '');
      missing.push(`The ${isPicture ? 'picture' : 'upload'} ${basename(path)}: ${reason}.`);
      // A replay then finds it missing, and is not refused a path of the machine that captured.
      if (isPicture) moved.set(path, basename(path));
    }
  }
  return { flows: withPaths(flows, moved), uploads: uploads.length > 0 ? uploads : undefined, missing };
}

/** Writes the kept files below `folder`, and makes the steps name them there. */
export async function unpackUploads(flows: Flow[], uploads: Upload[], folder: string): Promise<Flow[]> {
  const moved = new Map<string, string>();
  const written = new Set<Upload>();
  for (const path of pathsIn(flows)) {
    const [, index = '', name] = KEPT_PATH.exec(path) ?? [];
    const upload = uploads[Number(index)];
    // One name for each file keeps a small bug file from filling the disk.
    if (!name || !upload || written.has(upload)) continue;
    written.add(upload);
    const target = join(folder, index, name);
    await mkdir(join(folder, index), { recursive: true });
    await writeFile(target, upload.content, { mode: 0o600 }).catch((error: unknown) => {
      throw new ToolError('invalid_file', `The file's upload ${index} cannot be written: ${messageOf(error)}.`);
    });
    moved.set(path, target);
  }
  return withPaths(flows, moved);
}

/** Why a replay may draw a page differently from the capture, whether or not the fault is still there. */
export function pictureGaps(flow: Flow, { browser, masked }: Pick<BugMetadata, 'browser' | 'masked'>): string[] {
  if (picturesIn([flow]).length === 0) return [];
  const gaps = [
    browser.name !== 'chromium' &&
      `How ${browser.name} drew the page. A replay's picture is Chromium's, and may differ.`,
    masked.length > 0 &&
      'The look of masked values. If one is visible, a replay differs from the expected picture there.',
  ];
  return gaps.filter((gap) => gap !== false);
}

/** Makes the steps name their kept pictures below `folder`, and gives the content of each by that name. */
export function withPicturesIn(folder: string, steps: Step[], uploads: Upload[] = []) {
  const pictures = new Map<string, Buffer>();
  const names = new Map<Upload, string>();
  const move = (path: string) => {
    const [, index = '', name] = KEPT_PATH.exec(path) ?? [];
    const upload = uploads[Number(index)];
    if (!name || !upload) return path;
    const moved = names.get(upload) ?? `${folder}/${index}-${name}`;
    names.set(upload, moved);
    pictures.set(moved, upload.content);
    return moved;
  };
  return { steps: steps.map((step) => (pictureOf(step) ? withFilesMoved(step, move) : step)), pictures };
}
