import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { execa } from 'execa';
import { type Env, MAIN, serverEnv } from './server.ts';
import { eventually } from './wait.ts';

const CLIENT = { name: 'test', version: '0' };
export const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT },
};
export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** One JSON-RPC request by node:http, which unlike fetch sends any Host header that it is given. */
export function post(url: string, message: object | string, headers: object = {}) {
  const body = typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', id: 1, ...message });
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers: { ...usual, ...headers } }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
    })
      .on('error', reject)
      .end(body);
  });
}

/** Starts `serve --http` on a free loopback port. */
export async function startDaemon(settings: Env = {}, args: string[] = []) {
  const env = serverEnv(settings);
  const command = [MAIN, 'serve', '--http', '--port', '0', ...args];
  const child = execa(process.execPath, command, { env, extendEnv: false, reject: false });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  await eventually(() => stderr.includes('\n'), 60_000);
  const [, url] = /^Serving MCP at (\S+)/.exec(stderr) ?? [];
  if (!url) throw new Error(`The daemon did not start: ${stderr}`);
  const clients: Client[] = [];

  /** A session under the SDK's client. */
  async function connect(token = env.ARC_MCP_TOKEN, client = new Client(CLIENT)) {
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: bearer(token) } });
    clients.push(client);
    await client.connect(transport);
    const call = async (name: string, args = {}, options?) =>
      JSON.parse((await client.callTool({ name, arguments: args }, undefined, options)).content[0].text);
    return { client, transport, call };
  }

  async function stop() {
    await Promise.all(clients.map((client) => client.close()));
    child.kill();
    return await child;
  }

  const { origin } = new URL(url);
  return { url, origin, pid: child.pid, stateDir: env.ARC_MCP_STATE_DIR, connect, stderr: () => stderr, stop };
}
