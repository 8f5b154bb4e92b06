import type { KeyObject } from 'node:crypto';
import type { z } from 'zod/v3';
import { messageOf, ToolError } from '../core/errors.ts';
import { parseJson, writeAtomically } from '../core/files.ts';
import { formatJson, parseDocument, readLimitedFile, refuseNewer } from '../flows/documents.ts';
import { FLOW } from '../flows/format.ts';
import { type Entries, MAX_BYTES, pack, unpack } from './archive.ts';
import { BUG_VERSION, type Bug, CONSOLE, FAILURE, HASHES, MANIFEST, STATE } from './format.ts';
import { fromHar, harSchema, toHar } from './har.ts';
import { keyIdOf, sha256, signatureSchema, signerOf, signManifest } from './signing.ts';

const MANIFEST_NAME = 'manifest.json';
const SIGNATURE_NAME = 'signature.json';
const PICTURE_NAMES = { jpeg: 'screenshot.jpg', png: 'screenshot.png' } as const;

export interface ReadBug extends Bug {
  /** The id of the signing key. Anyone can sign a file, so compare this with the id of a key that you trust. */
  keyId?: string;
}

type Signer = KeyObject | 'anyone';

const json = (content: unknown) => Buffer.from(formatJson(content));

/** Writes to a path that the caller chose, so a failure is reported as a bad argument. */
export function writeOutput(path: string, content: string | Uint8Array): Promise<void> {
  return writeAtomically(path, content).catch((error: unknown) => {
    throw new ToolError('invalid_arguments', `${path} cannot be written: ${messageOf(error)}.`);
  });
}

/** Returns the file's size. */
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
  await writeOutput(path, zip);
  return zip.length;
}

/** An unpacked bug file whose content has not been checked yet. */
class UnverifiedFile {
  constructor(
    readonly path: string,
    readonly entries: Entries,
  ) {}

  static async from(path: string): Promise<UnverifiedFile> {
    return new UnverifiedFile(path, unpack(await readLimitedFile(path, MAX_BYTES), path));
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

  /** Lists how the file differs from its manifest and its signature. With `signedBy`, a signature is required. */
  async check(signedBy?: Signer): Promise<{ problems: string[]; signer?: KeyObject }> {
    refuseNewer(await this.json(MANIFEST_NAME), BUG_VERSION, this.path);
    const hashes = new Map(Object.entries((await this.read(MANIFEST_NAME, HASHES)).entries));
    const problems = [...hashes.keys()].filter((name) => !this.entries.has(name)).map((name) => `${name} is missing`);
    for (const [name, content] of this.entries) {
      if (name === MANIFEST_NAME || name === SIGNATURE_NAME) continue;
      if (!hashes.has(name)) problems.push(`${name} was added`);
      else if (hashes.get(name) !== sha256(content)) problems.push(`${name} was changed`);
    }
    if (!this.entries.has(SIGNATURE_NAME)) return { problems: signedBy ? [...problems, 'it is not signed'] : problems };
    const signature = await this.read(SIGNATURE_NAME, signatureSchema).catch(() => undefined);
    const signer = signature && signerOf(this.bytes(MANIFEST_NAME), signature);
    if (!signer) problems.push(`the signature does not match ${MANIFEST_NAME}`);
    else if (typeof signedBy === 'object' && !signer.equals(signedBy)) problems.push('it was signed with another key');
    return { problems, signer };
  }
}

export async function verifyBugFile(path: string, expectedKey?: KeyObject) {
  const file = await UnverifiedFile.from(path);
  const { problems, signer } = await file.check(expectedKey ?? 'anyone');
  const signed = file.entries.has(SIGNATURE_NAME);
  const valid = problems.length === 0;
  const note = 'It is as its signer left it. Who that is shows only against a public key that you know to be theirs.';
  return { valid, signed, keyId: signer && keyIdOf(signer), problems, note: valid && !expectedKey ? note : undefined };
}

/** Refuses a file that differs from its manifest; with `signedBy`, also one that lacks a good signature. */
export async function readBugFile(path: string, signedBy?: Signer): Promise<ReadBug> {
  const file = await UnverifiedFile.from(path);
  const { problems, signer } = await file.check(signedBy);
  if (problems.length > 0) {
    throw new ToolError('invalid_file', `${path} is refused: ${problems.slice(0, 5).join('; ')}.`);
  }

  const { version, entries, ...about } = await file.read(MANIFEST_NAME, MANIFEST);
  const flow = await file.read('flow.json', FLOW);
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
