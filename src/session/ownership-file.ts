import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Mutex } from 'async-mutex';
import { z } from 'zod/v3';
import { ignore, messageOf, storageError } from '../core/errors.ts';
import { readTextIfPresent, rewriteShared } from '../core/files.ts';
import { isRunning, isSameProcess } from '../core/processes.ts';
import type { Settings } from '../core/settings.ts';
import { tryParseJson } from '../core/text.ts';

const VERSION = 1;
const KEEP_DEAD_MS = 7 * 24 * 3_600_000;

const RECORD = z
  .object({
    pid: z.number().int().positive(),
    startedAt: z.number(),
    owned: z.array(z.string()),
    currentTabId: z.string().nullable(),
    updatedAt: z.string(),
    /** The session is over although its process goes on. */
    hasEnded: z.boolean().optional(),
  })
  .passthrough();
const FILE = z.object({ version: z.literal(VERSION), sessions: z.record(RECORD) });
const FILE_OF_0_3_0 = z.object({ sessions: z.record(z.object({ owned: z.array(z.string()) })) });

export type SessionRecord = z.infer<typeof RECORD>;
type Sessions = Record<string, SessionRecord>;

/** Whether that is the text of an ownership file, and all its sessions are over. */
export async function holdsOnlyEndedSessions(text: string): Promise<boolean> {
  const sessions = FILE.safeParse(tryParseJson(text)).data?.sessions;
  for (const { pid, startedAt, hasEnded } of Object.values(sessions ?? {})) {
    if (!hasEnded && (await isSameProcess(pid, startedAt))) return false;
  }
  return sessions !== undefined;
}

/** Which session opened which tab: one file for each label and browser, shared by every process that has them. */
export class OwnershipFile {
  readonly path: string;
  /** Why the last write failed. Sessions carry on from memory meanwhile. */
  problem: string | undefined;
  readonly #pathOf030: string;
  readonly #mutex = new Mutex();

  constructor({ stateDir, label }: Settings, browser: string) {
    this.path = join(stateDir, `${label}.${browser}.tabs.json`);
    this.#pathOf030 = join(stateDir, `${label}.json`);
  }

  /** Gives nothing for a damaged file. */
  async #read(): Promise<Sessions | undefined> {
    const text = await readTextIfPresent(this.path);
    if (text === undefined) return {};
    const content = tryParseJson(text);
    const version = z.object({ version: z.number() }).safeParse(content).data?.version ?? VERSION;
    if (version > VERSION) throw new Error(`it has version ${version}, from a later release`);
    return FILE.safeParse(content).data?.sessions;
  }

  async #changed(change: (sessions: Sessions) => void): Promise<string> {
    const stored = await this.#read();
    if (!stored) await copyFile(this.path, `${this.path}.damaged-${Date.now()}`);
    const sessions = stored ?? {};
    change(sessions);
    for (const [id, { owned, pid, updatedAt, hasEnded }] of Object.entries(sessions)) {
      const isExpired = (hasEnded || !isRunning(pid)) && Date.now() - Date.parse(updatedAt) > KEEP_DEAD_MS;
      if (owned.length === 0 || isExpired) delete sessions[id];
    }
    return `${JSON.stringify({ version: VERSION, sessions }, null, 2)}\n`;
  }

  update(change: (sessions: Sessions) => void): Promise<void> {
    return this.#mutex.runExclusive(async () => {
      try {
        await rewriteShared(this.path, () => this.#changed(change));
        this.problem = undefined;
      } catch (error) {
        const explained = storageError(error, { folder: dirname(this.path), variable: 'ARC_MCP_STATE_DIR' });
        const reason = explained?.message ?? `Check ARC_MCP_STATE_DIR: ${messageOf(error)}.`;
        this.problem = `${this.path} could not be written, so later sessions will not know of this one's tabs. ${reason}`;
      }
    });
  }

  /** 0.3.0 named a session by its pid and start time. Its older, flat file names no session, so has no stale tabs. */
  async #recordsOf030(): Promise<Pick<SessionRecord, 'pid' | 'startedAt' | 'owned' | 'hasEnded'>[]> {
    const text = await readTextIfPresent(this.#pathOf030).catch(ignore);
    const sessions = FILE_OF_0_3_0.safeParse(tryParseJson(text ?? '')).data?.sessions ?? {};
    return Object.entries(sessions).flatMap(([id, { owned }]) => {
      const [pid, startedAt] = id.split('-').map(Number);
      return pid && startedAt !== undefined ? [{ pid, startedAt, owned }] : [];
    });
  }

  /** The tabs of sessions that are over. */
  async staleTabIds(): Promise<Set<string>> {
    const stored = await this.#read().catch(ignore);
    const records = [...Object.values(stored ?? {}), ...(await this.#recordsOf030())];
    const stale = new Set<string>();
    const live = new Set<string>();
    for (const { pid, startedAt, owned, hasEnded } of records) {
      const isLive = !hasEnded && (await isSameProcess(pid, startedAt));
      for (const id of owned) (isLive ? live : stale).add(id);
    }
    return new Set([...stale].filter((id) => !live.has(id)));
  }

  forget(tabIds: string[]): Promise<void> {
    return this.update((sessions) => {
      for (const record of Object.values(sessions)) record.owned = record.owned.filter((id) => !tabIds.includes(id));
    });
  }
}
