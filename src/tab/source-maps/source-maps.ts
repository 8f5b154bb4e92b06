import { ignore } from '../../core/errors.ts';
import { keepNewest } from '../../core/newest.ts';
import { originOf } from '../../core/origins.ts';
import { type ConsoleEntry, hasFailed, type RequestEntry, type TabLog } from '../../drivers/log.ts';
import type { Rules } from '../tab.ts';
import { parseFrame, rewriteStack } from './frames.ts';
import { Reader } from './reader.ts';
import { ScriptMap } from './script-map.ts';

const LOAD_MS = 3_000;
/** In one reply, and in the cache. */
const MAX_SCRIPTS = 10;
const SCRIPT_FILE = /^[^?#]*\.[cm]?js(?:[?#]|$)/;

/** Without DevTools a preloaded module is listed under another type. A page can forge the recorder's requests. */
function isScript({ type, url }: RequestEntry): boolean {
  return type === 'script' || (SCRIPT_FILE.test(url) && type !== 'fetch' && type !== 'xhr');
}

function versionOf(request: RequestEntry | undefined): string | undefined {
  return Object.entries(request?.responseHeaders ?? {}).find(([name]) => name.toLowerCase() === 'etag')?.[1];
}

/**
 * Names the version of the script in which an error happened. It gives nothing for what must not be read: a page can
 * write any address into a stack, and to request a document again may do something.
 */
function cacheKeyOf(url: string, { source, time }: ConsoleEntry, log: TabLog): string | undefined {
  const page = originOf(source);
  const loads = log.requests.filter((request) => request.url === url && isScript(request) && !hasFailed(request));
  const used = loads.findLast((request) => request.time <= time);
  // Only a status proves that the browser let the page reach another origin.
  const isReadable = originOf(url) === page ? used || SCRIPT_FILE.test(url) : used?.status;
  if (!isReadable) return undefined;
  // The server has another script than the one that ran.
  if (used?.mocked || (versionOf(used) && versionOf(used) !== versionOf(loads.at(-1)))) return undefined;
  return `${page} ${url} ${versionOf(used) ?? `${log.id} ${used?.time ?? time}`}`;
}

/** Puts stacks through source maps. A script or a map that cannot be read leaves its frames as they were. */
export class SourceMaps {
  readonly #cache = new Map<string, Promise<ScriptMap | undefined>>();
  /** A stack keeps its mapping when its script is built anew. */
  readonly #mapped = new WeakMap<ConsoleEntry, string>();

  constructor(private readonly rules: Rules) {}

  #load(key: string, url: string, { source }: ConsoleEntry): Promise<ScriptMap | undefined> {
    const origins = { page: originOf(source), script: originOf(url) };
    const load = () => ScriptMap.load(url, new Reader(this.rules, origins, AbortSignal.timeout(LOAD_MS))).catch(ignore);
    const loading = this.#cache.get(key) ?? load();
    this.#cache.delete(key);
    this.#cache.set(key, loading);
    keepNewest(this.#cache, MAX_SCRIPTS);
    return loading;
  }

  /** `keys` are the scripts that this reply has used. */
  async #stackOf(entry: ConsoleEntry, stack: string, log: TabLog, keys: Set<string>): Promise<string> {
    const urls = new Set(stack.split('\n').flatMap((line) => parseFrame(line)?.url ?? []));
    const loading = [...urls].map(async (url) => {
      const key = cacheKeyOf(url, entry, log);
      if (!key || (!keys.has(key) && keys.size >= MAX_SCRIPTS)) return [url, undefined] as const;
      keys.add(key);
      return [url, await this.#load(key, url, entry)] as const;
    });
    const maps = new Map(await Promise.all(loading));
    const mapped = rewriteStack(stack, (url) => maps.get(url));
    if (mapped !== stack) this.#mapped.set(entry, mapped);
    return mapped;
  }

  /** The entries come oldest first, and are mapped newest first because only MAX_SCRIPTS scripts are read. */
  async apply(entries: ConsoleEntry[], log: TabLog): Promise<ConsoleEntry[]> {
    const keys = new Set<string>();
    const mapping = entries.toReversed().map(async (entry) => {
      const stack = entry.stack && (this.#mapped.get(entry) ?? (await this.#stackOf(entry, entry.stack, log, keys)));
      return { ...entry, stack };
    });
    return (await Promise.all(mapping)).reverse();
  }
}
