import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore, ToolError } from '../../core/errors.ts';
import { acquireLock, readText, writeAtomically } from '../../core/files.ts';
import type { Settings } from '../../core/settings.ts';
import { outcomeUnknown } from '../errors.ts';
import type { Bridge } from './bridge.ts';
import { noWindow } from './errors.ts';
import type { WindowState } from './jxa/verbs.ts';

const FILE_VERSION = 1;
const MIN_LOCK_WAIT_MS = 3_000;
const NEW_WINDOW_MS = 4_000;

/** Gives the id of a new window. `before` are the windows that are there already. */
export async function makeWindow(bridge: Bridge, before: WindowState[], deadline: Deadline): Promise<string> {
  if (bridge.dialect.cannotMakeWindows) throw noWindow(bridge.dialect);
  const id = await bridge.change('makeWindow', {}, deadline);
  if (bridge.dialect.tabsBelongToWindows && typeof id === 'string') return id;
  const made = await deadline.within(NEW_WINDOW_MS).poll(async () => {
    const windows = await bridge.read('windows', {}, deadline);
    const added = windows.filter(({ id, visible }) => visible && !before.some((old) => old.id === id));
    // One that shows a tab is the person's, opened or restored at the same moment.
    return added.find((window) => !window.activeTabId) ?? (added.length === 1 ? added[0] : undefined);
  });
  if (!made) throw outcomeUnknown('The browser was asked for a window, but none has appeared.');
  return made.id;
}

/** What the agents on one machine share: the lock on the browser's selection, and the dedicated window. */
export class AgentWindow {
  readonly isDedicated: boolean;
  readonly #path: string;
  readonly #mutex = new Mutex();
  /** The window's id, if the file could not be written. */
  #unsavedId?: string;

  constructor(
    private readonly bridge: Bridge,
    settings: Settings,
  ) {
    this.isDedicated = settings.window === 'dedicated';
    this.#path = join(settings.stateDir, bridge.dialect.name, 'window.json');
  }

  /** The dedicated window, whichever agent made it. It may have been closed since. */
  async id(): Promise<string | undefined> {
    if (this.#unsavedId) return this.#unsavedId;
    // A missing or damaged file costs only a new window.
    const saved = await readText(this.#path).then(JSON.parse).catch(ignore);
    return saved?.version === FILE_VERSION && typeof saved.windowId === 'string' ? saved.windowId : undefined;
  }

  /** Finds or makes the dedicated window. Call it inside `withLock`, as no script could close a second one. */
  async ensure(deadline: Deadline): Promise<string> {
    const { cannotMakeWindows, appName } = this.bridge.dialect;
    if (cannotMakeWindows) {
      const remedy = 'Unset ARC_MCP_WINDOW, and give the agent a space of its own with ARC_MCP_SPACE.';
      throw new ToolError('unsupported', `Apple Events cannot make a window in ${appName}. ${remedy}`);
    }
    const [knownId, before] = await Promise.all([this.id(), this.bridge.read('windows', {}, deadline)]);
    // In a sidebar browser, a window that is not visible may be a closed one.
    const isOpen = ({ visible }: WindowState) => visible || this.bridge.dialect.tabsBelongToWindows;
    if (knownId && before.some((window) => window.id === knownId && isOpen(window))) return knownId;

    const windowId = await makeWindow(this.bridge, before, deadline);
    const saving = writeAtomically(this.#path, JSON.stringify({ version: FILE_VERSION, windowId }));
    this.#unsavedId = await saving.then(ignore, () => windowId);
    return windowId;
  }

  /** Runs `work` while no other agent makes or selects a tab. */
  async withLock<T>(deadline: Deadline, work: () => Promise<T>): Promise<T> {
    const waitMs = Math.max(deadline.remainingMs, MIN_LOCK_WAIT_MS);
    let isWanted = true;
    const acquiring = this.#acquire(() => isWanted);
    try {
      if ((await deadline.race(acquiring, waitMs)) === TIMED_OUT) {
        throw new ToolError('timed_out', 'Other agents kept the browser busy, so nothing was done. Try again.');
      }
      return await work();
    } finally {
      isWanted = false;
      acquiring.then((release) => release());
    }
  }

  async #acquire(isWanted: () => boolean): Promise<() => Promise<void>> {
    const releaseMutex = await this.#mutex.acquire();
    while (isWanted()) {
      try {
        const lock = await acquireLock(this.#path);
        return () => lock.release().finally(releaseMutex);
      } catch (error) {
        // Where the state folder cannot be written, this process still keeps its own calls apart.
        if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') break;
      }
    }
    return async () => releaseMutex();
  }
}
