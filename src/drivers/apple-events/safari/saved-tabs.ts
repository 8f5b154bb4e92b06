import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod/v3';
import { ignore } from '../../../core/errors.ts';
import { readText, writeAtomically } from '../../../core/files.ts';
import { originOf } from '../../../core/origins.ts';
import { marksOf, type TabRecord } from './evidence.ts';

const FILE_NAME = /^(safari-[0-9a-f]+)\.json$/;

const savedTab = z.object({
  origin: z.string(),
  place: z.object({ windowId: z.string(), index: z.number() }),
  marks: z.array(z.string()),
});

/**
 * A file for each tab that an agent opened, so that every server calls the tab by the same id, and a later one can
 * close it. A file that cannot be written or read costs only that. It holds no address, which could hold a secret.
 */
export class SavedTabs {
  /** The tabs that this server opened. */
  readonly ownIds = new Set<string>();

  constructor(private readonly folder: string) {}

  async update(record: TabRecord): Promise<void> {
    if (!this.ownIds.has(record.id)) return;
    const { windowId, index } = record.place;
    const saved = { origin: originOf(record.url), place: { windowId, index }, marks: marksOf(record) };
    await writeAtomically(this.#pathOf(record.id), JSON.stringify(saved)).catch(ignore);
  }

  async remove(tabId: string): Promise<void> {
    this.ownIds.delete(tabId);
    await rm(this.#pathOf(tabId), { force: true }).catch(ignore);
  }

  /** The tabs of other servers. Only a mark can find one of them, since nobody here has watched it. */
  async others(): Promise<TabRecord[]> {
    const names = await readdir(this.folder).catch(() => []);
    const ids = names.flatMap((name) => FILE_NAME.exec(name)?.[1] ?? []).filter((id) => !this.ownIds.has(id));
    const records = await Promise.all(ids.map((id) => this.#read(id).catch(ignore)));
    return records.filter((record) => record !== undefined);
  }

  async #read(id: string): Promise<TabRecord> {
    const { origin, place, marks } = savedTab.parse(JSON.parse(await readText(this.#pathOf(id))));
    const identity = { kind: 'marked', marks, askedAt: 0, seenAt: 0, historyLength: 0 } as const;
    return { id, identity, place, url: origin, needsSearch: true };
  }

  #pathOf(tabId: string): string {
    return join(this.folder, `${tabId}.json`);
  }
}
