import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { discoverOAuthProtectedResourceMetadata } from '@modelcontextprotocol/sdk/client/auth.js';
import { generateKeyPair, UnsecuredJWT } from 'jose';
import { bearer, INITIALIZE, post, startDaemon } from '../../support/daemon.ts';
import { now, serveIssuer } from '../../support/issuer.ts';
import { startSite } from '../../support/site.ts';

const PUBLIC_URL = 'https://browser.example';
const AUDIENCE = `${PUBLIC_URL}/mcp`;

describe('OAuth', () => {
  let site;
  let provider;
  let daemon;
  const sign = (...args) => provider.sign(...args);

  before(async () => {
    site = await startSite();
    provider = await serveIssuer(site, AUDIENCE);
    daemon = await startDaemon({
      ARC_MCP_OAUTH_ISSUER: site.origin,
      ARC_MCP_PUBLIC_URL: PUBLIC_URL,
      ARC_MCP_TOKEN: 'left-over',
    });
  });
  after(async () => {
    await daemon.stop();
    site.stop();
  });

  it('leads a client without a token to the issuer', async () => {
    const { status, headers } = await post(daemon.url, INITIALIZE);
    assert.equal(status, 401);
    const metadataUrl = `${PUBLIC_URL}/.well-known/oauth-protected-resource/mcp`;
    assert.equal(headers['www-authenticate'], `Bearer realm="arc-control-mcp", resource_metadata="${metadataUrl}"`);
    const { resource, authorization_servers } = await discoverOAuthProtectedResourceMetadata(daemon.url);
    assert.deepEqual([resource, authorization_servers], [AUDIENCE, [site.origin]]);
    assert.equal(existsSync(join(daemon.stateDir, 'token')), false);
  });

  it("admits the issuer's tokens, and fetches its keys once", async () => {
    for (const aud of [AUDIENCE, PUBLIC_URL, ['https://other.example', AUDIENCE]]) {
      const { client } = await daemon.connect(await sign({ aud }));
      assert.ok((await client.listTools()).tools.length > 0);
    }
    assert.equal(site.requestsTo('/keys').length, 1);
  });

  it('refuses every other token, saying why', async () => {
    const cases = [
      [await sign({ exp: now() - 60 }), /expired/],
      [await sign({ exp: undefined }), /exp claim/],
      [await sign({ nbf: now() + 300 }), /nbf claim/],
      [await sign({ aud: 'https://other.example/mcp' }), /aud claim/],
      [await sign({ aud: undefined }), /aud claim/],
      [await sign({ iss: site.other.origin }), /iss claim/],
      [new UnsecuredJWT(provider.claims()).encode(), /signed/],
      [await sign({}, (await generateKeyPair('ES256')).privateKey), /signed/],
      [await sign({}, new Uint8Array(32), 'HS256'), /signed/],
      ['left-over', /signed/],
    ];
    for (const [token, cause] of cases) {
      const { status, headers } = await post(daemon.url, INITIALIZE, bearer(token));
      assert.equal(status, 401, String(cause));
      assert.match(headers['www-authenticate'], /error="invalid_token".*resource_metadata=/);
      assert.match(headers['www-authenticate'], cause);
    }
  });

  it('keeps a session for its subject, across a renewal', async () => {
    const { transport } = await daemon.connect(await sign());
    const statusWith = async (changes) => {
      const headers = { ...bearer(await sign(changes)), 'mcp-session-id': transport.sessionId };
      return (await post(daemon.url, { method: 'ping' }, headers)).status;
    };
    assert.equal(await statusWith({ exp: now() + 900 }), 200);
    assert.equal(await statusWith({ sub: 'second' }), 404);
    assert.equal(await statusWith({ exp: now() - 60 }), 401);
  });

  it('answers 503 until an OpenID issuer with a path can be trusted, then recovers', async (test) => {
    const issuer = `${site.origin}/realm/`;
    const tenant = await startDaemon({ ARC_MCP_OAUTH_ISSUER: issuer, ARC_MCP_PUBLIC_URL: AUDIENCE });
    test.after(() => tenant.stop());
    const token = bearer(await sign({ iss: issuer }));
    const attempt = async (metadata) => {
      if (metadata) provider.publish('/realm/.well-known/openid-configuration', metadata);
      const { status, body } = await post(tenant.url, INITIALIZE, token);
      return `${status} ${body}`;
    };
    const jwks_uri = `${site.origin}/realm/keys`;
    assert.match(await attempt(), /^503 .*no metadata/);
    assert.match(await attempt({ issuer: site.origin, jwks_uri }), /^503 .*metadata is that of/);
    assert.match(await attempt({ issuer, jwks_uri }), /^503 .*Key Set/);
    provider.publish('/realm/keys', provider.keySet);
    assert.match(await attempt(), /^200 /);
  });
});
