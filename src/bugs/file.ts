import type { KeyObject } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import type { z } from 'zod/v3';
import { messageOf, ToolError } from '../core/errors.ts';
import { isMissingFile, parseJson, writeAtomically } from '../core/files.ts';
import { formatJson, parseDocument, refuseNewer } from '../flows/documents.ts';
import { parseFlow } from '../flows/format.ts';
import { type Entries, MAX_BYTES, pack, unpack } from './archive.ts';
import { BUG_VERSION, type Bug, CONSOLE, FAILURE, HASHES, MANIFEST, STATE } from './format.ts';
import { fromHar, harSchema, toHar } from './har.ts';
import { keyIdOf, sha256, signatureSchema, signerOf, signManifest } from './signing.ts';

const MANIFEST_NAME = 'manifest.json';
const SIGNATURE_NAME = 'signature.json';
const PICTURE_NAMES = { jpeg: 'screenshot.jpg', png: 'screenshot.png' } as const;

export interface ReadBug extends Bug {
  /** Of the key that signed it. Anyone can sign, so it says nothing until it is compared with a known key's. */
  keyId?: string;
}

const json = (content: unknown) => Buffer.from(formatJson(content));

/** Gives the file's size. */
export async function writeBugFile(path: string, bug: Bug, signingKey?: KeyObject): Promise<number> {
  const entries: Entries = new Map([
    ['flow.json', json(bug.flow)],
    ['failure.json', json(bug.failure)],
    ['console.json', json(bug.console)],
    ['network.har', json(toHar(bug.exchanges))],
    ['state.json', json(bug.state)],
  ]);
  if (bug.outline !== undefined) entries.set('outline.txt', Buffer.from(bug.outline));
  if (bug.screenshot) entries.set(PICTURE_NAMES[bug.screenshot.type], bug.screenshot.content);
  const hashes = Object.fromEntries([...entries].map(([name, content]) => [name, sha256(content)]));
  const manifest = json({ version: BUG_VERSION, ...bug.about, entries: hashes });
  if (signingKey) entries.set(SIGNATURE_NAME, json(signManifest(manifest, signingKey)));
  const zip = pack(new Map([[MANIFEST_NAME, manifest], ...entries]));
  await writeAtomically(path, zip).catch((error: unknown) => {
    throw new ToolError('invalid_arguments', `${path} cannot be written: ${messageOf(error)}.`);
  });
  return zip.length;
}

async function readZip(path: string): Promise<Buffer> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_BYTES / 1e6} MB`);
    return await readFile(path);
  } catch (error) {
    if (isMissingFile(error)) throw new ToolError('not_found', `There is no file at ${path}.`);
    throw new ToolError('invalid_file', `${path} cannot be read: ${messageOf(error)}.`);
  }
}

/** A bug file in memory, of which nothing is believed yet. */
class Opened {
  constructor(
    readonly path: string,
    readonly entries: Entries,
  ) {}

  static async from(path: string): Promise<Opened> {
    return new Opened(path, unpack(await readZip(path), path));
  }

  bytes(name: string): Buffer {
    const content = this.entries.get(name);
    if (!content) throw new ToolError('invalid_file', `${this.path} is not a bug file: it has no ${name}.`);
    return content;
  }

  json(name: string): Promise<unknown> {
    return parseJson(new TextDecoder().decode(this.bytes(name)), `${name} in ${this.path}`);
  }

  async read<Schema extends z.ZodTypeAny>(name: string, schema: Schema): Promise<z.output<Schema>> {
    return parseDocument(schema, await this.json(name), `${name} in ${this.path}`);
  }

  /** How the file differs from what its manifest and its signature say. */
  async check(): Promise<{ problems: string[]; signer?: KeyObject }> {
    refuseNewer(await this.json(MANIFEST_NAME), BUG_VERSION, this.path);
    const hashes = new Map(Object.entries((await this.read(MANIFEST_NAME, HASHES)).entries));
    const problems = [...hashes.keys()].filter((name) => !this.entries.has(name)).map((name) => `${name} is missing`);
    for (const [name, content] of this.entries) {
      if (name === MANIFEST_NAME || name === SIGNATURE_NAME) continue;
      if (!hashes.has(name)) problems.push(`${name} was added`);
      else if (hashes.get(name) !== sha256(content)) problems.push(`${name} was changed`);
    }
    if (!this.entries.has(SIGNATURE_NAME)) return { problems };
    const signature = await this.read(SIGNATURE_NAME, signatureSchema).catch(() => undefined);
    const signer = signature && signerOf(this.bytes(MANIFEST_NAME), signature);
    if (!signer) problems.push(`the signature does not match ${MANIFEST_NAME}`);
    return { problems, signer };
  }

  async verify(expectedKey?: KeyObject) {
    const { problems, signer } = await this.check();
    const signed = this.entries.has(SIGNATURE_NAME);
    if (!signed) problems.push('it is not signed');
    if (signer && expectedKey && !signer.equals(expectedKey)) problems.push('it was signed with another key');
    return { problems, signed, signer };
  }
}

export async function verifyBugFile(path: string, expectedKey?: KeyObject) {
  const { problems, signed, signer } = await (await Opened.from(path)).verify(expectedKey);
  const valid = problems.length === 0;
  const note = 'It is as its signer left it. Who that is shows only against a public key that you know to be theirs.';
  return { valid, signed, keyId: signer && keyIdOf(signer), problems, note: valid && !expectedKey ? note : undefined };
}

/** Refuses a file that differs from its manifest; with `signedBy`, also one that lacks a good signature. */
export async function readBugFile(path: string, signedBy?: KeyObject | 'anyone'): Promise<ReadBug> {
  const file = await Opened.from(path);
  const expectedKey = signedBy === 'anyone' ? undefined : signedBy;
  const { problems, signer } = await (signedBy ? file.verify(expectedKey) : file.check());
  if (problems.length > 0) {
    throw new ToolError('invalid_file', `${path} is refused: ${problems.slice(0, 5).join('; ')}.`);
  }

  const { version, entries, ...about } = await file.read(MANIFEST_NAME, MANIFEST);
  const flow = parseFlow(await file.json('flow.json'), `flow.json in ${path}`);
  const failure = await file.read('failure.json', FAILURE);
  if (failure.failedIndex >= flow.steps.length) {
    throw new ToolError('invalid_file', `${path} is refused: its flow has no step ${failure.failedIndex} to fail at.`);
  }
  const type = (['jpeg', 'png'] as const).find((each) => file.entries.has(PICTURE_NAMES[each]));
  return {
    about,
    flow,
    failure,
    console: await file.read('console.json', CONSOLE),
    exchanges: fromHar(await file.read('network.har', harSchema)),
    state: await file.read('state.json', STATE),
    outline: file.entries.get('outline.txt')?.toString(),
    screenshot: type && { type, content: file.bytes(PICTURE_NAMES[type]) },
    keyId: signer && keyIdOf(signer),
  };
}
