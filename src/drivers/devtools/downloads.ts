import { constants, copyFile, rm } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { ignore } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import type { Connection } from './puppeteer.ts';

const MAX_RECENT = 50;

export interface Download {
  guid: string;
  frameId: string;
  name: string;
  startedAt: number;
  /** Settles with where the browser put the file, or with nothing if the download failed. */
  saved: Promise<string | undefined>;
}

/** The browser's downloads. Only one that an action of ours started is ever touched. */
export class Downloads {
  readonly recent: Download[] = [];
  readonly #finishers = new Map<string, (path: string | undefined) => void>();

  constructor(
    private readonly connection: Connection,
    private readonly folder: string,
    private readonly isOwnBrowser: boolean,
  ) {
    connection.on('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename }) => {
      const saved = new Promise<string | undefined>((resolve) => this.#finishers.set(guid, resolve));
      this.recent.push({ guid, frameId, name: basename(suggestedFilename), startedAt: Date.now(), saved });
      if (this.recent.length > MAX_RECENT) this.recent.shift();
    });
    connection.on('Browser.downloadProgress', ({ guid, state, filePath }) => {
      if (state === 'inProgress') return;
      this.#finishers.get(guid)?.(state === 'completed' ? (filePath ?? join(folder, guid)) : undefined);
      this.#finishers.delete(guid);
    });
    this.enable();
  }

  /** In someone else's browser, their own downloads must go where they always do. */
  enable(browserContextId?: string): void {
    const behavior = this.isOwnBrowser
      ? ({ behavior: 'allowAndName', downloadPath: this.folder } as const)
      : ({ behavior: 'default' } as const);
    this.connection
      .send('Browser.setDownloadBehavior', { ...behavior, browserContextId, eventsEnabled: true })
      .catch(ignore);
  }

  /** Cancels a download that a tab began, and removes the file if it was too quick for that. */
  async discard(guid: string, targetId: string): Promise<void> {
    const index = this.recent.findIndex((download) => download.guid === guid);
    const [download] = index < 0 ? [] : this.recent.splice(index, 1);
    const { browserContextId } = (await this.connection.send('Target.getTargetInfo', { targetId })).targetInfo;
    // The browser does not know its default context by that context's id.
    const cancel = (context?: string) =>
      this.connection.send('Browser.cancelDownload', { guid, browserContextId: context });
    await cancel(browserContextId).catch(() => cancel().catch(ignore));
    const path = await download?.saved;
    if (path) await rm(path, { force: true });
  }

  /** Waits for the download to finish, and gives it a name that no earlier one has. */
  async moveToOurFolder(download: Download): Promise<string | undefined> {
    const source = await download.saved;
    if (!source) return undefined;
    // If our folder cannot be written, the copy fails too, and the file stays where it is.
    await makePrivateFolder(this.folder).catch(ignore);
    const { name, ext } = parse(download.name);
    for (let copy = 1; ; copy++) {
      const path = join(this.folder, copy === 1 ? download.name : `${name} (${copy})${ext}`);
      try {
        await copyFile(source, path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
        await rm(source);
        return path;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return source;
      }
    }
  }
}
