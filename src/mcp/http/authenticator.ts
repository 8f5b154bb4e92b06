import type { Settings } from '../../core/settings.ts';
import { HttpError } from './errors.ts';
import { readProtectedResource } from './protected-resource.ts';
import { checkToken, isSameToken, loadToken, tokenPath } from './token.ts';

const TOKEN_PRINCIPAL = 'token';

/** Throws if the daemon would not start with these settings. It writes no token file. */
export function checkAuthentication(settings: Settings): void {
  readProtectedResource(settings);
  if (settings.token !== undefined) checkToken(settings.token, 'ARC_MCP_TOKEN');
}

/** Tells a person how clients authenticate, without revealing the token. */
export function describeAuthentication(settings: Settings): string {
  const { token, oauthIssuer } = settings;
  if (oauthIssuer !== undefined) return `an OAuth token from ${oauthIssuer}`;
  return `the token in ${token === undefined ? tokenPath(settings) : 'ARC_MCP_TOKEN'}`;
}

function challenge(metadataUrl: string | undefined, problem?: string): HttpError {
  const parameters = [
    'realm="arc-control-mcp"',
    ...(problem ? ['error="invalid_token"', `error_description="${problem}"`] : []),
    ...(metadataUrl ? [`resource_metadata="${metadataUrl}"`] : []),
  ];
  const message = problem ?? 'Send the header "Authorization: Bearer <token>".';
  return new HttpError(401, message, { 'www-authenticate': `Bearer ${parameters.join(', ')}` });
}

/** Identifies callers by OAuth if an issuer is set, and otherwise by the bearer token. */
export async function createAuthenticator(settings: Settings) {
  checkAuthentication(settings);
  const resource = readProtectedResource(settings);
  const token = resource ? undefined : (settings.token ?? (await loadToken(settings)));

  /** Returns the principal: a name for the caller that stays the same when its token is renewed. */
  async function identify(authorization = ''): Promise<string> {
    const [, offered] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (offered === undefined) throw challenge(resource?.metadataUrl);
    if (token !== undefined && isSameToken(offered, token)) return TOKEN_PRINCIPAL;
    const verified = (await resource?.verify(offered)) ?? { problem: 'The token is wrong.' };
    if ('problem' in verified) throw challenge(resource?.metadataUrl, verified.problem);
    return verified.principal;
  }
  return { identify, resource };
}
