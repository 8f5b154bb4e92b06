import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { Site } from './site.ts';

export const now = () => Math.floor(Date.now() / 1000);

/** Makes the site an OAuth issuer of tokens for the audience. Its keys are at /keys. */
export async function serveIssuer(site: Site, audience: string) {
  const publish = (path, document) => site.file(JSON.stringify(document), 'application/json', { path });
  const keys = await generateKeyPair('ES256');
  const keySet = { keys: [{ ...(await exportJWK(keys.publicKey)), kid: 'key' }] };
  const jwks_uri = publish('/keys', keySet);
  publish('/.well-known/oauth-authorization-server', { issuer: site.origin, jwks_uri });

  const claims = (changes?) => ({ iss: site.origin, aud: audience, sub: 'first', exp: now() + 600, ...changes });
  const sign = (changes?, key = keys.privateKey, alg = 'ES256') =>
    new SignJWT(claims(changes)).setProtectedHeader({ alg, kid: 'key' }).sign(key);
  return { publish, keySet, claims, sign };
}
