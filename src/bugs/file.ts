import { hash, type KeyObject } from 'node:crypto';
import { z } from 'zod/v3';
import { ignore, messageOf, ToolError } from '../core/errors.ts';
import { writeAtomically } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import { formatJson, parseDocument, readLimitedFile, refuseNewer } from '../flows/documents.ts';
import { FLOW } from '../flows/format.ts';
import { type Entries, MAX_BYTES, pack, unpack } from './archive.ts';
import { BUG_VERSION, type Bug, CONSOLE, FAILURE, HASHES, MANIFEST, STATE, UPLOADS } from './format.ts';
import { fromHar, harSchema, toHar } from './har.ts';
import { keyIdOf, signatureSchema, signerOf, signManifest } from './signing.ts';

const MANIFEST_NAME = 'manifest.json';
const SIGNATURE_NAME = 'signature.json';
const SETUPS_NAME = 'setups.json';
const UPLOADS_NAME = 'uploads.json';
const MAX_SETUPS = 50;
const PICTURE_NAMES = { 'image/jpeg': 'screenshot.jpg', 'image/png': 'screenshot.png' };

type Signer = KeyObject | 'anyone';
/** A bug file that is in memory. `path` names it in errors. */
export type Packed = { path: string; zip: Buffer };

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
  const uploads = bug.uploads?.map(({ type, content }) => ({ type, base64: content.toString('base64') }));
  if (uploads) entries.set(UPLOADS_NAME, json(uploads));
  if (bug.setups) entries.set(SETUPS_NAME, json(bug.setups));
  if (bug.outline !== undefined) entries.set('outline.txt', Buffer.from(bug.outline));
  for (const [mimeType, name] of Object.entries(PICTURE_NAMES)) {
    if (bug.screenshot?.mimeType === mimeType) entries.set(name, Buffer.from(bug.screenshot.data, 'base64'));
  }
  const hashes = Object.fromEntries([...entries].map(([name, content]) => [name, hash('sha256', content)]));
  const manifest = json({ version: BUG_VERSION, ...bug.about, entries: hashes });
  if (signingKey) entries.set(SIGNATURE_NAME, json(signManifest(manifest, signingKey)));
  const zip = pack(new Map([[MANIFEST_NAME, manifest], ...entries]));
  await writeOutput(path, zip);
  return zip.length;
}

export async function readPacked(path: string): Promise<Packed> {
  return { path, zip: await readLimitedFile(path, MAX_BYTES) };
}

/** Unpacks a file, and lists how it differs from its manifest and its signature. `signedBy` requires a signature. */
async function openBugFile(source: string | Packed, signedBy?: Signer) {
  const { path, zip } = typeof source === 'string' ? await readPacked(source) : source;
  const entries = unpack(zip, path);
  const bytes = (name: string) => {
    const content = entries.get(name);
    if (!content) throw new ToolError('invalid_file', `${path} is not a bug file: it has no ${name}.`);
    return content;
  };
  const readJson = (name: string) => parseJson(new TextDecoder().decode(bytes(name)), `${name} in ${path}`);
  const read = async <Schema extends z.ZodTypeAny>(name: string, schema: Schema) =>
    parseDocument(schema, await readJson(name), `${name} in ${path}`);

  refuseNewer(await readJson(MANIFEST_NAME), BUG_VERSION, path);
  const hashes = new Map(Object.entries((await read(MANIFEST_NAME, HASHES)).entries));
  const problems = [...hashes.keys()].filter((name) => !entries.has(name)).map((name) => `${name} is missing`);
  for (const [name, content] of entries) {
    if (name === MANIFEST_NAME || name === SIGNATURE_NAME) continue;
    if (!hashes.has(name)) problems.push(`${name} was added`);
    else if (hashes.get(name) !== hash('sha256', content)) problems.push(`${name} was changed`);
  }
  const signed = entries.has(SIGNATURE_NAME);
  const signature = await read(SIGNATURE_NAME, signatureSchema).catch(ignore);
  const signer = signature && signerOf(bytes(MANIFEST_NAME), signature);
  if (signedBy && !signed) problems.push('it is not signed');
  if (signed && !signer) problems.push(`the signature does not match ${MANIFEST_NAME}`);
  const isOtherSigner = signer && typeof signedBy === 'object' && !signer.equals(signedBy);
  if (isOtherSigner) problems.push('it was signed with another key');
  return { path, entries, bytes, read, problems, signed, keyId: signer && keyIdOf(signer) };
}

export async function verifyBugFile(source: string | Packed, expectedKey?: KeyObject) {
  const { problems, signed, keyId } = await openBugFile(source, expectedKey ?? 'anyone');
  const valid = problems.length === 0;
  const note =
    "The file has not changed since it was signed. To learn who signed it, check it against the sender's public key.";
  return { valid, signed, keyId, problems, note: valid && !expectedKey ? note : undefined };
}

/** Refuses a file that differs from its manifest; with `signedBy`, also one that lacks a good signature. */
export async function readBugFile(source: string | Packed, signedBy?: Signer): Promise<Bug> {
  const { path, problems, keyId, ...file } = await openBugFile(source, signedBy);
  if (problems.length > 0) {
    throw new ToolError('invalid_file', `${path} is refused: ${problems.slice(0, 5).join('; ')}.`);
  }

  const { version, entries, ...about } = await file.read(MANIFEST_NAME, MANIFEST);
  const flow = await file.read('flow.json', FLOW);
  const failure = await file.read('failure.json', FAILURE);
  if (failure.failedIndex >= flow.steps.length) {
    throw new ToolError('invalid_file', `${path} is refused: its flow has no step ${failure.failedIndex} to fail at.`);
  }
  const [mimeType, pictureName = ''] = Object.entries(PICTURE_NAMES).find(([, name]) => file.entries.has(name)) ?? [];
  const uploads = file.entries.has(UPLOADS_NAME) ? await file.read(UPLOADS_NAME, UPLOADS) : undefined;
  return {
    about,
    flow,
    setups: file.entries.has(SETUPS_NAME) ? await file.read(SETUPS_NAME, z.array(FLOW).max(MAX_SETUPS)) : undefined,
    uploads: uploads?.map(({ type, base64 }) => ({ type, content: Buffer.from(base64, 'base64') })),
    failure,
    console: await file.read('console.json', CONSOLE),
    exchanges: fromHar(await file.read('network.har', harSchema)),
    state: await file.read('state.json', STATE),
    outline: file.entries.get('outline.txt')?.toString(),
    screenshot: mimeType ? { mimeType, data: file.bytes(pictureName).toString('base64') } : undefined,
    keyId,
  };
}
