import type { Safari } from './app.ts';

const SERVER_ID = /safari-[0-9a-f]{12}/g;
const STAND_IN_ID = /\btab-\d+\b/g;
/** A listing can miss a tab that moves meanwhile. */
const MAX_LISTINGS = 10;

/** Every object in a result that has an `id`. */
function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return [...('id' in value ? [value] : []), ...Object.values(value).flatMap(objectsIn)];
}

/**
 * Safari has no tab ids, so a server makes up its own. This puts the stand-in's in their place, in both directions, so
 * that tests of every browser can name a tab in the same way. An id is tied to a tab when it is first seen, by what the
 * stand-in saw happen. A server that later takes another tab for it is caught by the test.
 */
export class TabNames {
  #app: Safari;
  #tabIds = new Map<string, string>();
  #serverIds = new Map<string, string>();
  #opened = new Set<string>();

  constructor(app: Safari) {
    this.#app = app;
  }

  /** Makes an MCP client speak in the stand-in's ids. */
  translateFor(client) {
    const callTool = client.callTool.bind(client);
    const listed = new Set<string>();
    const call = async (request, ...more) => {
      const madeBefore = this.#app.madeByScript.length;
      const raw = await callTool(request, ...more);
      const [block] = raw.content;
      for (const tab of objectsIn(JSON.parse(block.text))) this.#learn(tab, madeBefore, listed);
      block.text = block.text.replace(SERVER_ID, (id) => this.#tabIds.get(id) ?? id);
      return raw;
    };
    client.callTool = async (request, ...more) => {
      const text = JSON.stringify(request);
      const named = text.match(STAND_IN_ID) ?? [];
      // As an agent would, it lists the tabs to learn the id of one that it has not seen, or was refused.
      const isUnknown = (id) => !listed.has(id) && this.#app.tabs.some((tab) => tab.id === id);
      for (let count = 0; count < MAX_LISTINGS && named.some(isUnknown); count++) {
        await call({ name: 'list_tabs', arguments: { limit: 500 } });
      }
      const raw = await call(JSON.parse(text.replace(STAND_IN_ID, (id) => this.#serverIds.get(id) ?? id)), ...more);
      if (raw.isError && /list_tabs/.test(raw.content[0].text)) for (const id of named) listed.delete(id);
      return raw;
    };
  }

  #learn(row, madeBefore: number, listed: Set<string>) {
    if (!String(row.id).match(SERVER_ID)) return;
    // Twins that the server has not told apart may trade ids between listings.
    const known = row.tabIndex && !row.mine ? undefined : this.#tabIds.get(row.id);
    const tabId = known ?? this.#firstMeaningOf(row, madeBefore)?.id;
    if (!tabId || (!known && !row.mine && this.#opened.has(tabId))) return;
    this.#tabIds.set(row.id, tabId);
    this.#serverIds.set(tabId, row.id);
    listed.add(tabId);
    if (row.mine) this.#opened.add(tabId);
  }

  #firstMeaningOf({ windowId, tabIndex, mine }, madeBefore: number) {
    const { madeByScript, lastListed, lastScripted, windows } = this.#app;
    const inListing = lastListed.get(windowId)?.[tabIndex - 1];
    if (!mine) return inListing ?? lastScripted ?? windows[0].activeTab;
    const own = [inListing, ...madeByScript.slice(madeBefore), ...madeByScript.toReversed()];
    return own.find((tab) => tab && !this.#opened.has(tab.id)) ?? inListing;
  }
}
