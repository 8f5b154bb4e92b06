import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { refusalOf } from '../../core/origins.ts';
import { tryParseJson } from '../../core/text.ts';
import type { Packed } from '../file.ts';
import type { GitHub } from './github.ts';

/** GitHub serves a gist's file of over 10 MB only through git. This many bytes take 8.1 MB as lines of base64. */
const PART_BYTES = 6_000_000;
const MAX_TEXT_BYTES = 10_000_000;
/** All the parts go in one request. */
const MAX_PARTS = 5;
/** The API puts up to 1 MB of each file into its answer. */
const MAX_ANSWER_BYTES = 20_000_000;
const PART_NAME = /^part-\d+-of-(\d+)\.bug\.base64$/;
const GIST_PATH = /^\/(?:(?:api\/v3\/)?gists?\/)?(?:[\w-]+\/)??([\da-f]+)(?:\/([\da-f]{40}))?(?:\.git|\/)?$/i;

const README = `This gist holds a bug file of arc-control-mcp, in base64.

To replay it, run \`arc-control-mcp bug replay ADDRESS\` with the address of this page.
`;

const GIST_FILE = z.object({
  size: z.number().optional(),
  truncated: z.boolean().optional(),
  content: z.string().nullish(),
  raw_url: z.string().url().optional(),
});
const GIST = z.object({ files: z.record(GIST_FILE.nullable()), truncated: z.boolean().optional() });
const CREATED = z.object({ id: z.string(), html_url: z.string().url() });

const partName = (index: number, count: number) => `part-${index + 1}-of-${count}.bug.base64`;

export const isAddress = (source: string) => /^(?:https?:\/\/|gist\.github\.com\/)/i.test(source);

/** Refuses a file that a gist cannot hold. */
export function gistFilesOf({ path, zip }: Packed): Record<string, { content: string }> {
  const count = Math.ceil(zip.length / PART_BYTES);
  if (count > MAX_PARTS) {
    const limit = `${(MAX_PARTS * PART_BYTES) / 1e6} MB`;
    const message = `${path} is over the limit of ${limit} for a gist. Send it another way, or capture a shorter flow.`;
    throw new ToolError('unsupported', message);
  }
  const parts = Array.from({ length: count }, (_, index) => {
    const text = zip.toString('base64', index * PART_BYTES, (index + 1) * PART_BYTES);
    return [partName(index, count), { content: text.replace(/.{1,76}/g, '$&\n') }];
  });
  return { 'README.md': { content: README }, ...Object.fromEntries(parts) };
}

export async function createGist(github: GitHub, gist: { description: string; public: boolean; files: object }) {
  const answer = await github.request('gists', MAX_ANSWER_BYTES, gist);
  const { data } = CREATED.safeParse(tryParseJson(github.withoutToken(answer)));
  if (data) return { id: data.id, url: data.html_url };
  const message = `${github.api.origin} accepted the file, but its answer does not describe a gist. Check GITHUB_API_URL.`;
  throw new ToolError('outcome_unknown', message);
}

/** Only the id and the revision are taken from an address, so whoever sent it cannot choose the server that is asked. */
function apiPathOf(address: string, { api, policy }: GitHub): string {
  const whole = address.includes('://') ? address : `https://${address}`;
  const url = URL.parse(whole);
  const isOfGists =
    url && (url.host === api.host || /^gist\.|^[^/]+\/(?:api\/v3\/)?gists?\//.test(url.host + url.pathname));
  const [, id, revision] = (isOfGists && GIST_PATH.exec(url.pathname)) || [];
  if (!id) {
    const message =
      "That is not a gist's address, such as https://gist.github.com/USER/ID. Download the file, and give its path.";
    throw new ToolError('invalid_arguments', message);
  }
  const refusal = refusalOf({ ...policy, allowed: [] }, whole);
  if (refusal) throw new ToolError('blocked', refusal);
  return revision ? `gists/${id}/${revision}` : `gists/${id}`;
}

export async function downloadGist(github: GitHub, address: string): Promise<Packed> {
  const answer = await github.request(apiPathOf(address, github), MAX_ANSWER_BYTES);
  const path = github.withoutToken(address);
  const refuse = (why: string) => new ToolError('invalid_file', `${path} cannot be used: ${why}.`);
  const { data: gist } = GIST.safeParse(tryParseJson(answer));
  if (!gist) throw refuse(`the answer of ${github.api.origin} does not describe a gist. Check GITHUB_API_URL`);
  const lacks = (what: string) => refuse(gist.truncated ? 'it has more files than GitHub lists' : `it has no ${what}`);
  const count = Math.max(0, ...Object.keys(gist.files).map((name) => Number(PART_NAME.exec(name)?.[1] ?? 0)));
  if (count === 0) throw lacks('file that `bug share` wrote');
  if (count > MAX_PARTS) throw refuse(`it has more than the limit of ${MAX_PARTS} parts`);

  const parts: Buffer[] = [];
  for (let index = 0; index < count; index++) {
    const name = partName(index, count);
    const file = gist.files[name];
    if (!file) throw lacks(name);
    const { size = 0, truncated, content, raw_url: rawUrl } = file;
    if (size > MAX_TEXT_BYTES) throw refuse(`${name} is over the ${MAX_TEXT_BYTES / 1e6} MB that GitHub serves`);
    const text = truncated || !content ? rawUrl && (await github.request(rawUrl, MAX_TEXT_BYTES)) : content;
    if (!text || Buffer.byteLength(text) < size) throw refuse(`only part of ${name} was downloaded. Try again`);
    if (/[^A-Za-z\d+/=\s]/.test(text)) throw refuse(`${name} is not base64`);
    parts.push(Buffer.from(text, 'base64'));
  }
  return { path, zip: Buffer.concat(parts) };
}
