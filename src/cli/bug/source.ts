import { type Packed, readBugFile, readPacked } from '../../bugs/file.ts';
import type { Bug } from '../../bugs/format.ts';
import { downloadGist, isAddress } from '../../bugs/sharing/gist.ts';
import { GitHub } from '../../bugs/sharing/github.ts';
import { readPublicKey } from '../../bugs/signing.ts';
import { readSettings } from '../../core/settings.ts';

export type SignatureFlags = { verifySignature?: boolean; key?: string };

export const keyAt = async (path: string | undefined) => (path === undefined ? undefined : readPublicKey(path));

/** `source` is a path, or the address of a gist. */
export function packedAt(source: string): Promise<Packed> {
  return isAddress(source) ? downloadGist(new GitHub(readSettings()), source) : readPacked(source);
}

export async function bugAt(source: string, { key, verifySignature }: SignatureFlags = {}): Promise<Bug> {
  const signer = (await keyAt(key)) ?? (verifySignature ? 'anyone' : undefined);
  return readBugFile(await packedAt(source), signer);
}
