import type { Settings } from '../../core/settings.ts';
import { Refusal } from './refusal.ts';
import { type Resource, readResource } from './resource.ts';
import { checkToken, isSameToken, keptToken, tokenPath } from './token.ts';

const TOKEN_HOLDER = 'token';

/** Throws for settings with which the daemon would not start. It writes nothing. */
export function checkAuthentication(settings: Settings): void {
  readResource(settings);
  if (settings.token !== undefined) checkToken(settings.token, 'ARC_MCP_TOKEN');
}

/** How a client gets in, in words that hold no secret. */
export function describeAuthentication(settings: Settings): string {
  const { token, oauthIssuer } = settings;
  if (oauthIssuer !== undefined) return `an OAuth token from ${oauthIssuer}`;
  return `the token in ${token === undefined ? tokenPath(settings) : 'ARC_MCP_TOKEN'}`;
}

/** Decides who a request is from. It has an issuer or else a token, and never neither. */
export class Gate {
  private constructor(
    private readonly token: string | undefined,
    readonly resource: Resource | undefined,
  ) {}

  static async open(settings: Settings): Promise<Gate> {
    checkAuthentication(settings);
    const resource = readResource(settings);
    return new Gate(resource ? undefined : (settings.token ?? (await keptToken(settings))), resource);
  }

  /** Gives a name that stays the same when the caller's token is renewed. */
  async identify(authorization = ''): Promise<string> {
    const [, offered] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (offered === undefined) throw this.#challenge();
    if (this.token !== undefined && isSameToken(offered, this.token)) return TOKEN_HOLDER;
    const verdict = (await this.resource?.issuer.verify(offered)) ?? { fault: 'The token is wrong.' };
    if ('fault' in verdict) throw this.#challenge(verdict.fault);
    return verdict.principal;
  }

  #challenge(fault?: string): Refusal {
    const parameters = [
      'realm="arc-control-mcp"',
      ...(fault ? ['error="invalid_token"', `error_description="${fault}"`] : []),
      ...(this.resource ? [`resource_metadata="${this.resource.metadataUrl}"`] : []),
    ];
    const message = fault ?? 'Send the header "Authorization: Bearer <token>".';
    return new Refusal(401, message, { 'www-authenticate': `Bearer ${parameters.join(', ')}` });
  }
}
