import { ToolError } from '../../core/errors.ts';
import { networkFailureOf, readBody } from '../../core/fetching.ts';
import { type OriginPolicy, refusalOf } from '../../core/origins.ts';
import { PACKAGE } from '../../core/package.ts';
import type { Settings } from '../../core/settings.ts';
import { abbreviate, MASK, tryParseJson } from '../../core/text.ts';

const DEFAULT_API_URL = 'https://api.github.com';
const API_HEADERS = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };
const TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 5;
const MAX_ERROR_BYTES = 1_000_000;
/** With these, no connection was made, so nothing was sent. */
const NOT_CONNECTED = /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|UNREACH|CONNECT_TIMEOUT|CERT|UNABLE_TO_VERIFY/;
const TOKEN_ADVICE =
  'GITHUB_TOKEN must be a personal token with the gist scope, or with write access to gists. ' +
  "A workflow's own token has neither.";

const isWebAddress = (text: string) => /^https?:\/\//i.test(text) && URL.canParse(text);

function apiUrlFrom(text: string): URL {
  const url = isWebAddress(text) ? new URL(text.replace(/\/*$/, '/')) : undefined;
  if (url && !url.username && !url.password && !url.search && !url.hash) return url;
  const message = `GITHUB_API_URL must be an address such as ${DEFAULT_API_URL}, with no credentials and no query.`;
  throw new ToolError('invalid_arguments', message);
}

async function textOf(response: Response, maxBytes: number): Promise<string> {
  const body = await readBody(response, maxBytes);
  if (body.length <= maxBytes) return body.toString();
  const message = `The answer of ${new URL(response.url).origin} is over the limit of ${maxBytes / 1e6} MB.`;
  throw new ToolError('invalid_file', message);
}

function explanationIn(body: string): string {
  const { message, errors } = Object(tryParseJson(body));
  const details = [errors ?? []].flat().map((each) => each?.message ?? JSON.stringify(each));
  return [message, ...details].filter((part) => typeof part === 'string').join('; ');
}

/** Gives nothing unless the answer is that of a rate limit. */
function whenToRetry({ status, headers }: Response, explanation: string): string | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const seconds = Number(headers.get('retry-after'));
  if (seconds > 0) return `in ${seconds} s`;
  const reset = new Date(Number(headers.get('x-ratelimit-reset')) * 1_000);
  if (headers.get('x-ratelimit-remaining') === '0' && reset.getTime() > 0) return `after ${reset.toISOString()}`;
  return status === 429 || /rate limit/i.test(explanation) ? 'in a minute' : undefined;
}

/** The REST API that `GITHUB_API_URL` names. Every request keeps to the origin rules. */
export class GitHub {
  readonly api: URL;
  readonly token: string | undefined;
  readonly policy: OriginPolicy;

  constructor({ allowedOrigins = [], blockedOrigins = [] }: Settings, env = process.env) {
    this.api = apiUrlFrom(env.GITHUB_API_URL?.trim() || DEFAULT_API_URL);
    this.token = env.GITHUB_TOKEN?.trim() || undefined;
    this.policy = { allowed: allowedOrigins, blocked: blockedOrigins };
    // `fetch` would quote such a value in its error.
    if (/[^!-~]/.test(this.token ?? '')) {
      throw new ToolError(
        'invalid_arguments',
        'GITHUB_TOKEN holds a space, a line break or a character that no token has.',
      );
    }
  }

  /** For text that the server wrote. */
  withoutToken(text: string): string {
    return this.token ? text.replaceAll(this.token, MASK) : text;
  }

  checkAddress(address: string): void {
    if (!isWebAddress(address)) {
      throw new ToolError('blocked', `${this.api.origin} points to something that is not a web address.`);
    }
    const refusal = refusalOf(this.policy, address);
    if (refusal) throw new ToolError('blocked', refusal);
  }

  #adviceFor(status: number, isWrite: boolean): string {
    if (status >= 500) return isWrite ? 'Look at your gists before you try again.' : 'Try again later.';
    if (status < 400) return 'An upload follows no redirect, so set GITHUB_API_URL to the address of the API itself.';
    if (status === 413 || status === 422) return 'If the file is too large, capture a shorter flow.';
    if (status === 404 && !isWrite) return 'The gist was deleted, or is not on the server that GITHUB_API_URL names.';
    if (isWrite) return status === 401 ? 'GITHUB_TOKEN is wrong or has expired.' : TOKEN_ADVICE;
    return this.token ? 'Check GITHUB_TOKEN, or unset it: github.com needs none to read a gist.' : 'Set GITHUB_TOKEN.';
  }

  async #refusal(response: Response, isWrite: boolean): Promise<ToolError> {
    const { status, url } = response;
    const explanation = explanationIn(await textOf(response, MAX_ERROR_BYTES).catch(() => ''));
    const shown = abbreviate(this.withoutToken(explanation), 300);
    const answer = `${new URL(url).origin} answered ${status}${shown && ` (${shown})`}.`;
    const retry = whenToRetry(response, explanation);
    if (retry) {
      const higher = this.token ? '' : ', or set GITHUB_TOKEN for a higher limit';
      return new ToolError('blocked', `${answer} Its rate limit is reached: try again ${retry}${higher}.`, { status });
    }
    const message = `${answer} ${this.#adviceFor(status, isWrite)}`;
    if (status === 404 && !isWrite) return new ToolError('not_found', message, { status });
    if ([401, 403, 404].includes(status)) return new ToolError('permission_denied', message, { status });
    if (status < 500) return new ToolError('invalid_arguments', message, { status });
    return new ToolError(isWrite ? 'outcome_unknown' : 'navigation_failed', message, { status });
  }

  #lostConnection(error: unknown, origin: string, isWrite: boolean): ToolError {
    const { code, reason } = networkFailureOf(error);
    const message = `No answer came from ${origin}: ${this.withoutToken(reason)}.`;
    if (!isWrite || NOT_CONNECTED.test(code)) return new ToolError('navigation_failed', message);
    return new ToolError('outcome_unknown', `${message} The gist may have been made: look before you try again.`);
  }

  /** A POST if there is `content`. `target` is a path of the API, or an address that the API gave. */
  async request(target: string, maxBytes: number, content?: object): Promise<string> {
    const isWrite = content !== undefined;
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const post = content && { method: 'POST', body: JSON.stringify(content) };
    let url = new URL(target, this.api);
    let isAtApi = true;
    try {
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        this.checkAddress(url.href);
        // Once another origin has had a say in the address, the token stays away for good.
        isAtApi &&= url.origin === this.api.origin;
        const headers = new Headers({
          ...(isAtApi && API_HEADERS),
          'user-agent': `${PACKAGE.name}/${PACKAGE.version}`,
        });
        if (isAtApi && this.token) headers.set('authorization', `Bearer ${this.token}`);
        if (isWrite) headers.set('content-type', 'application/json');
        const response = await fetch(url, { ...post, headers, signal, redirect: 'manual' });
        if (response.ok) return await textOf(response, maxBytes);
        const location = response.status < 400 && !isWrite && response.headers.get('location');
        if (!location) throw await this.#refusal(response, isWrite);
        await response.body?.cancel();
        url = new URL(location, url);
      }
    } catch (error) {
      throw error instanceof ToolError ? error : this.#lostConnection(error, url.origin, isWrite);
    }
    throw new ToolError('navigation_failed', `${url.origin} redirects more than ${MAX_REDIRECTS} times.`);
  }
}
