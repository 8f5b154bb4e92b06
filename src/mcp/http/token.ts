import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.ts';
import { readTextIfPresent, withLock, writeAtomically } from '../../core/files.ts';
import type { Settings } from '../../core/settings.ts';

export function tokenPath({ stateDir }: Settings): string {
  return join(stateDir, 'token');
}

export function checkToken(token: string, source: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new ToolError('invalid_arguments', `${source}: a token travels in a header, so use ASCII with no spaces.`);
}

export async function saveToken(path: string, token: string): Promise<void> {
  await writeAtomically(path, `${token}\n`);
}

async function readOrCreate(path: string): Promise<string> {
  const kept = (await readTextIfPresent(path))?.trim();
  const token = kept || randomBytes(32).toString('base64url');
  await (kept ? chmod(path, 0o600) : saveToken(path, token));
  return token;
}

/** Reads the token from the state folder, and creates it on first use. */
export async function loadToken(settings: Settings): Promise<string> {
  const path = tokenPath(settings);
  // Two daemons that start together must agree on one token.
  const token = await withLock(path, () => readOrCreate(path)).catch((error: unknown) => {
    const remedy = 'Check ARC_MCP_STATE_DIR, or set ARC_MCP_TOKEN.';
    throw new ToolError('invalid_file', `The token cannot be kept in ${path}: ${messageOf(error)}. ${remedy}`);
  });
  return checkToken(token, path);
}

/** Compares digests, which have a fixed length, so that the timing reveals nothing about the token. */
export function isSameToken(one: string, other: string): boolean {
  const digest = (token: string) => hash('sha256', token, 'buffer');
  return timingSafeEqual(digest(one), digest(other));
}
