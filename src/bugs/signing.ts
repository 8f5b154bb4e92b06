import type { KeyObject } from 'node:crypto';
import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, sign, verify } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod/v3';
import { blameStorage, ToolError } from '../core/errors.ts';
import { checkThenChange, readTextIfPresent, writeAtomically } from '../core/files.ts';

export const signatureSchema = z
  .object({ algorithm: z.literal('ed25519'), publicKey: z.string().max(1_000), signature: z.string().max(200) })
  .strict();
export type Signature = z.output<typeof signatureSchema>;

function pemOf(publicKey: KeyObject): string {
  return String(publicKey.export({ type: 'spki', format: 'pem' }));
}

export function keyIdOf(publicKey: KeyObject): string {
  return hash('sha256', publicKey.export({ type: 'spki', format: 'der' })).slice(0, 32);
}

function parseKey(create: (pem: string) => KeyObject, pem: string): KeyObject | undefined {
  try {
    const key = create(pem);
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

async function readKey(path: string, kind: 'private' | 'public', advice: string): Promise<KeyObject> {
  const pem = await readTextIfPresent(path).catch(() => '');
  if (pem === undefined) throw new ToolError('not_found', `There is no ${kind} key at ${path}. ${advice}`);
  const key = parseKey(kind === 'private' ? createPrivateKey : createPublicKey, pem);
  if (!key) throw new ToolError('invalid_file', `${path} is not an Ed25519 ${kind} key in PEM form. ${advice}`);
  return key;
}

const privateKeyPath = (stateDir: string) => join(stateDir, 'bug-key.pem');

export async function generateKeys(stateDir: string, replaces: boolean) {
  const paths = { privateKey: privateKeyPath(stateDir), publicKey: join(stateDir, 'bug-key.pub') };
  const check = async () => {
    if (replaces || (await readTextIfPresent(paths.privateKey)) === undefined) return;
    throw new ToolError('confirmation_required', `There is a key at ${paths.privateKey}. Pass --force to replace it.`);
  };
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  await checkThenChange(paths.privateKey, check, async () => {
    await writeAtomically(paths.publicKey, pemOf(publicKey), 0o644);
    await writeAtomically(paths.privateKey, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  }).catch(blameStorage({ folder: stateDir, variable: 'ARC_MCP_STATE_DIR' }));
  return { ...paths, keyId: keyIdOf(publicKey) };
}

export function readSigningKey(stateDir: string): Promise<KeyObject> {
  return readKey(privateKeyPath(stateDir), 'private', 'Run `arc-control-mcp bug keygen`.');
}

export function readPublicKey(path: string): Promise<KeyObject> {
  return readKey(path, 'public', 'Give the bug-key.pub that `bug keygen` made for the sender.');
}

/** The manifest holds the hash of every other entry, so its signature covers them all. */
export function signManifest(manifest: Buffer, privateKey: KeyObject): Signature {
  const signature = sign(null, manifest, privateKey).toString('base64');
  return { algorithm: 'ed25519', publicKey: pemOf(createPublicKey(privateKey)), signature };
}

/** The key that signed this manifest, or nothing if the signature is invalid. */
export function signerOf(manifest: Buffer, { publicKey, signature }: Signature): KeyObject | undefined {
  const key = parseKey(createPublicKey, publicKey);
  return key && verify(null, manifest, key, Buffer.from(signature, 'base64')) ? key : undefined;
}
