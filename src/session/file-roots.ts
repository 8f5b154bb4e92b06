import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignore, messageOf, ToolError } from '../core/errors.ts';
import { isMissingFile } from '../core/files.ts';
import type { Settings } from '../core/settings.ts';

const MAX_LINKS = 8;

/** Resolves links in as much of a path as exists. */
async function resolveLinks(path: string, linksLeft = MAX_LINKS): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!isMissingFile(error) || dirname(path) === path || linksLeft === 0) throw error;
    const folder = await resolveLinks(dirname(path), linksLeft);
    // A link to what does not exist yet still says where a new file would go.
    const target = await readlink(path).catch(ignore);
    return target === undefined
      ? resolve(folder, basename(path))
      : resolveLinks(resolve(folder, target), linksLeft - 1);
  }
}

function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

function segmentsBelow(root: string, path: string): string[] | undefined {
  const below = relative(root, path);
  const segments = below.split(sep);
  return segments[0] === '..' || isAbsolute(below) ? undefined : segments;
}

/** The folders whose files the agent may hand to a page, open or write. */
export class FileRoots {
  constructor(
    private readonly settings: Pick<Settings, 'fileRoots' | 'secretsFile' | 'profile' | 'userDataDir' | 'stateDir'>,
  ) {}

  /** The secrets, the profiles' cookies, and the tokens and keys at the top of the state folder. */
  async #holdsOurCredentials(real: string): Promise<boolean> {
    const { secretsFile, profile, userDataDir, stateDir } = this.settings;
    const kept = await Promise.all(
      [secretsFile, profile, userDataDir].filter((path) => path !== undefined).map(realPathOf),
    );
    const isKey = dirname(real) === (await realPathOf(stateDir)) && /token|key|\.pem$/.test(basename(real));
    return isKey || kept.some((path) => segmentsBelow(path, real));
  }

  /** Gives the real path, which may not exist, or throws `blocked`. */
  async admit(path: string): Promise<string> {
    const real = await resolveLinks(resolve(path)).catch((error: unknown) => {
      throw new ToolError('invalid_arguments', `${path} is not a usable path: ${messageOf(error)}.`);
    });
    const { fileRoots } = this.settings;
    const roots = await Promise.all(fileRoots.map(realPathOf));
    const relativePaths = roots.map((root) => segmentsBelow(root, real)).filter((segments) => segments !== undefined);
    const refuse = (why: string) => new ToolError('blocked', `${path} ${why}.`);
    if (relativePaths.length === 0) throw refuse(`is outside ARC_MCP_FILE_ROOTS (${fileRoots.join(', ')})`);
    if (relativePaths.every((segments) => segments.some((segment) => segment.startsWith('.')))) {
      throw refuse('is, or is inside, a dot-file, which ARC_MCP_FILE_ROOTS never gives access to');
    }
    if (await this.#holdsOurCredentials(real)) throw refuse("holds this server's own credentials");
    return real;
  }

  async admitUrl(url: string): Promise<void> {
    if (new URL(url).host) throw new ToolError('blocked', `${url} is on another machine, outside ARC_MCP_FILE_ROOTS.`);
    let path: string;
    try {
      path = fileURLToPath(url);
    } catch (error) {
      throw new ToolError('invalid_arguments', `${url} is not a usable file: URL: ${messageOf(error)}.`);
    }
    await this.admit(path);
  }
}
