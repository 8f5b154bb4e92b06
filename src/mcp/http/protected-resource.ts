import { ToolError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { createVerifier, isSafeForKeys, withoutTrailingSlash } from './issuer.ts';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';

function invalid(message: string): ToolError {
  return new ToolError('invalid_arguments', message);
}

export function readPublicUrl({ publicUrl }: Settings): URL | undefined {
  if (publicUrl === undefined) return undefined;
  const url = new URL(publicUrl);
  if (url.protocol.startsWith('http') && !url.search && !url.hash) return url;
  throw invalid('ARC_MCP_PUBLIC_URL: give an http or https address, with no query or fragment.');
}

/** Describes the daemon as RFC 9728 asks. The public address may end in `/mcp` or not, and a token may name either. */
export function readProtectedResource(settings: Settings) {
  const { oauthIssuer } = settings;
  const publicUrl = readPublicUrl(settings);
  if (oauthIssuer === undefined) return undefined;
  if (!publicUrl) throw invalid('ARC_MCP_OAUTH_ISSUER needs ARC_MCP_PUBLIC_URL, the audience that tokens must name.');
  if (!isSafeForKeys(new URL(oauthIssuer))) throw invalid('ARC_MCP_OAUTH_ISSUER: use https, unless it is on loopback.');

  const { origin } = publicUrl;
  const givenPath = withoutTrailingSlash(publicUrl.pathname);
  const endpointPath = givenPath.endsWith('/mcp') ? givenPath : `${givenPath}/mcp`;
  const describe = (path: string) => ({
    resource: origin + path,
    resource_name: 'Arc Control',
    authorization_servers: [oauthIssuer],
    bearer_methods_supported: ['header'],
  });
  const audiences = [givenPath, `${givenPath}/`, endpointPath].map((path) => origin + path);
  return {
    verify: createVerifier(oauthIssuer, audiences),
    metadataUrl: origin + WELL_KNOWN + endpointPath,
    /** The metadata documents, by the path that each is served at. */
    metadata: new Map([
      [WELL_KNOWN, describe(givenPath)],
      [WELL_KNOWN + endpointPath, describe(endpointPath)],
    ]),
  };
}
