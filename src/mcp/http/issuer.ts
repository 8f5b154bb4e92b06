import { createRemoteJWKSet, errors, jwtVerify } from 'jose';
import { z } from 'zod/v3';
import { messageOf } from '../../core/errors.ts';
import { HttpError } from './errors.ts';
import { isLoopback } from './hosts.ts';

const FETCH_TIMEOUT_MS = 5_000;
const CLOCK_TOLERANCE_S = 5;
const METADATA = z.object({ issuer: z.string(), jwks_uri: z.string().url() });

export function withoutTrailingSlash(url: string): string {
  return url.replace(/\/$/, '');
}

/** Anyone who can tamper with the signing keys in transit can forge tokens. */
export function isSafeForKeys({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

/** RFC 8414 puts the issuer's path after the well-known name, and OpenID Connect before it. */
function metadataUrls(issuer: string): Set<string> {
  const { origin, pathname } = new URL(issuer);
  const path = withoutTrailingSlash(pathname);
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

async function discover(issuer: string) {
  for (const url of metadataUrls(issuer)) {
    const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS), redirect: 'manual' });
    const { data: metadata } = METADATA.safeParse(await response.json().catch(() => undefined));
    if (!response.ok || !metadata) continue;
    if (withoutTrailingSlash(metadata.issuer) !== withoutTrailingSlash(issuer)) {
      throw new Error(`its metadata is that of ${metadata.issuer}`);
    }
    const keysUrl = new URL(metadata.jwks_uri);
    if (!isSafeForKeys(keysUrl)) throw new Error('its jwks_uri is not https');
    return { issuer: metadata.issuer, keys: createRemoteJWKSet(keysUrl, { timeoutDuration: FETCH_TIMEOUT_MS }) };
  }
  throw new Error('it publishes no metadata with a jwks_uri');
}

/** Says why the token is bad, in text that is safe for a header. Returns nothing if the issuer failed. */
function tokenProblemOf(error: unknown): string | undefined {
  if (error instanceof errors.JWTExpired) return 'The token has expired.';
  if (error instanceof errors.JWTClaimValidationFailed) return `The token's ${error.claim} claim is missing or wrong.`;
  const isIssuersFault =
    !(error instanceof errors.JOSEError) ||
    [errors.JOSEError.code, errors.JWKSTimeout.code, errors.JWKSInvalid.code].includes(error.code);
  return isIssuersFault ? undefined : 'The token is not a JWT that the issuer signed.';
}

/** Checks tokens with an OAuth issuer. We contact it when the first token arrives, so it may be down at start-up. */
export function createVerifier(url: string, audiences: string[]) {
  let discovered: ReturnType<typeof discover> | undefined;
  return async (token: string): Promise<{ principal: string } | { problem: string }> => {
    try {
      discovered ??= discover(url).catch((error: unknown) => {
        discovered = undefined;
        throw error;
      });
      const { issuer, keys } = await discovered;
      const rules = { issuer, audience: audiences, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_S };
      const { payload } = await jwtVerify(token, keys, rules);
      return { principal: JSON.stringify([payload.sub, payload.client_id ?? payload.azp]) };
    } catch (error) {
      const problem = tokenProblemOf(error);
      if (problem) return { problem };
      // A 401 would make the user sign in again, which cannot help.
      const message = `Tokens cannot be checked with ARC_MCP_OAUTH_ISSUER, ${url}: ${messageOf(error)}.`;
      throw new HttpError(503, message, { 'retry-after': '5' });
    }
  };
}
