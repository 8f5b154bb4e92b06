/**
 * Runs the manual's exchanges. An exchange is a line `> tool {arguments}` and then `< {result}`. Either may run over
 * several lines, and a block may hold several exchanges.
 *
 *   const example = block('docs/acting.md', '> click');   // or exchangesOf(page), for all of a page's in order
 *   it('shows a true click', async () => {
 *     app.site.page('<button>Save</button>', { path: '/profile' });
 *     await runExchanges(await app.startServer(), example, { swaps: { 'https://example.com': app.site.origin } });
 *   });
 *
 * The real result must contain all that is shown:
 * - An object may leave out keys. An array shows every item, unless its last item is "…".
 * - `…` in a string stands for any text, so a string that ends in it matches by prefix.
 * - Ids and times differ from run to run, so only their type must agree. They are the keys `id`, `pid`, `time` and
 *   `date`, the keys that end in `Id`, `Ms` or `At`, and the keys that `varying` names. If such a value is a string,
 *   a later call that passes it gets the real one.
 * - Refs must agree. They count on through a session, so an example with refs needs a new server.
 */
import assert from 'node:assert/strict';
import escapeRegExp from 'escape-string-regexp';
import { textsOf } from '../../support/manual.ts';
import type { Server } from '../../support/server.ts';
import { block } from './examples.ts';

interface Options {
  /** Text to replace in calls and results, in order: an example's host, a file's path, or a tab id that no result gives. */
  swaps?: Record<string, string>;
  /** More keys whose values differ from run to run, such as `path`. */
  varying?: string[];
}

const ID_OR_TIME = /^(id|pid|time|date)$|(Id|Ms|At)$/;
const isObject = (value: unknown) => typeof value === 'object' && value !== null;
const patternOf = (shown: string) => shown.split('…').map(escapeRegExp).join('.*');

/** Checks that a command printed the shown lines, one after the other. `…` stands for any text within a line. */
export function assertPrints(printed: string, shown: string) {
  assert.match(printed, new RegExp(`^${patternOf(shown)}$`, 'm'));
}

/** All the page's blocks of exchanges as one text. Call this while declaring tests, so that they count as tested. */
export const exchangesOf = (page: string) =>
  textsOf(page, 'code')
    .filter((text) => text.startsWith('> '))
    .map((text) => block(page, text))
    .join('\n');

function parse(text: string) {
  return text.split(/^(?=> )/m).map((exchange) => {
    const [, tool, args, result] = /^> (\w+)(.*?)^< (.*)/ms.exec(exchange) ?? assert.fail(`No exchange: ${exchange}`);
    return { tool, args: args.trim() || '{}', shown: JSON.parse(result) };
  });
}

/** The parts of `real` that `shown` has, with the shown value wherever the rules above let the two differ. */
function asShown(shown, real, varies: (key: string) => boolean, realIds: Map<string, string>) {
  function visit(shown, real, key: string) {
    if (typeof shown !== typeof real) return real;
    if (Array.isArray(shown) && Array.isArray(real)) {
      const isCut = shown.at(-1) === '…';
      const items = real.slice(0, isCut ? shown.length - 1 : undefined).map((item, at) => visit(shown[at], item, key));
      return isCut ? [...items, '…'] : items;
    }
    if (isObject(shown)) {
      if (!isObject(real)) return real;
      return Object.fromEntries(Object.keys(shown).map((name) => [name, visit(shown[name], real[name], name)]));
    }
    if (varies(key)) {
      if (typeof shown === 'string') realIds.set(shown, real);
      return shown;
    }
    if (typeof shown !== 'string') return real;
    return new RegExp(`^${patternOf(shown)}$`, 's').test(real) ? shown : real;
  }
  return visit(shown, real, '');
}

/** Makes each call in `text`, checks its result, and gives the real results. */
export async function runExchanges(server: Pick<Server, 'call'>, text: string, options: Options = {}) {
  const { swaps = {}, varying = [] } = options;
  const swapped = Object.entries(swaps).reduce((all, [from, to]) => all.replaceAll(from, () => to), text);
  const varies = (key: string) => ID_OR_TIME.test(key) || varying.includes(key);
  const realIds = new Map<string, string>();

  function reviveArgument(key: string, value) {
    // An edited example must never reach the real host that it names.
    if (key === 'url' && /^(https?:|localhost|[\w-]+\.)/.test(value)) {
      const isSwapped = Object.values(swaps).some((to) => value.includes(to));
      assert.ok(isSwapped, `Swap the host of ${value} for the test site.`);
    }
    return realIds.get(value) ?? value;
  }

  const results = [];
  for (const { tool, args, shown } of parse(swapped)) {
    const result = await server.call(tool, JSON.parse(args, reviveArgument));
    const real = { ...result };
    const message = `> ${tool} ${args}\nshows ${JSON.stringify(shown)}\nbut gave\n${JSON.stringify(real, null, 1)}`;
    assert.deepEqual(asShown(shown, real, varies, realIds), shown, message);
    results.push(result);
  }
  return results;
}
