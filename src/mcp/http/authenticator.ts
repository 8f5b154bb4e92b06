import type { Settings } from '../../core/settings.ts';
import { type ProtectedResource, readProtectedResource } from './protected-resource.ts';
import { HttpError } from './responses.ts';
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

/** Identifies callers by OAuth if an issuer is set, and otherwise by the bearer token. */
export class Authenticator {
  private constructor(
    private readonly token: string | undefined,
    readonly resource: ProtectedResource | undefined,
  ) {}

  static async open(settings: Settings): Promise<Authenticator> {
    checkAuthentication(settings);
    const resource = readProtectedResource(settings);
    return new Authenticator(resource ? undefined : (settings.token ?? (await loadToken(settings))), resource);
  }

  /** Returns the principal: a name for the caller that stays the same when its token is renewed. */
  async identify(authorization = ''): Promise<string> {
    const [, offered] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (offered === undefined) throw this.#challenge();
    if (this.token !== undefined && isSameToken(offered, this.token)) return TOKEN_PRINCIPAL;
    const verified = (await this.resource?.issuer.verify(offered)) ?? { problem: 'The token is wrong.' };
    if ('problem' in verified) throw this.#challenge(verified.problem);
    return verified.principal;
  }

  #challenge(problem?: string): HttpError {
    const parameters = [
      'realm="arc-control-mcp"',
      ...(problem ? ['error="invalid_token"', `error_description="${problem}"`] : []),
      ...(this.resource ? [`resource_metadata="${this.resource.metadataUrl}"`] : []),
    ];
    const message = problem ?? 'Send the header "Authorization: Bearer <token>".';
    return new HttpError(401, message, { 'www-authenticate': `Bearer ${parameters.join(', ')}` });
  }
}
