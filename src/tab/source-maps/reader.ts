import { stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { readBody } from '../../core/fetching.ts';
import { readText } from '../../core/files.ts';
import { originOf } from '../../core/origins.ts';
import { checkAddress, type Rules } from '../tab.ts';

const MAX_BYTES = 30_000_000;
const MAX_REDIRECTS = 3;

interface Resource {
  /** Where it was found, after any redirects. */
  url: string;
  text: string;
  headers?: Headers;
}

async function textOf(response: Response): Promise<string> {
  const body = await readBody(response, MAX_BYTES);
  if (body.length > MAX_BYTES) throw new Error('It is too large.');
  return new TextDecoder().decode(body);
}

/**
 * Reads a script and its map on behalf of one page, with no cookies. The page chooses the addresses, so this reads only
 * what the page could: its own origin, and what the origin of the script opens to it by CORS. Anything else throws.
 */
export class Reader {
  constructor(
    private readonly rules: Rules,
    private readonly origins: { page: string; script: string },
    private readonly signal: AbortSignal,
  ) {}

  async #readFile(url: string): Promise<Resource> {
    if (this.origins.page !== 'file:') throw new Error('Only a local page may name a local file.');
    await checkAddress(this.rules, url);
    const path = fileURLToPath(url);
    const found = await stat(path);
    if (!found.isFile() || found.size > MAX_BYTES) throw new Error('It is no file, or too large.');
    return { url, text: await readText(path) };
  }

  async #fetch(url: string, redirectsLeft: number): Promise<Resource> {
    const { page, script } = this.origins;
    const origin = originOf(url);
    if (!/^https?:/.test(url) || ![page, script].includes(origin)) throw new Error('It is on another origin.');
    await checkAddress(this.rules, url);
    const asOrigin = page.startsWith('http') ? page : 'null';
    const sent = origin === page ? undefined : { origin: asOrigin };
    const response = await fetch(url, { redirect: 'manual', headers: sent, signal: this.signal });
    const { ok, headers } = response;
    const isOpen = origin === page || ['*', asOrigin].includes(headers.get('access-control-allow-origin') ?? '');
    if (ok && isOpen) return { url, headers, text: await textOf(response) };

    await response.body?.cancel();
    const location = headers.get('location');
    if (!location || !isOpen || redirectsLeft === 0) throw new Error('It was not given.');
    return this.#fetch(new URL(location, url).href, redirectsLeft - 1);
  }

  async read(url: string): Promise<Resource> {
    if (url.startsWith('data:')) return { url, text: await textOf(await fetch(url)) };
    return url.startsWith('file:') ? this.#readFile(url) : this.#fetch(url, MAX_REDIRECTS);
  }
}
