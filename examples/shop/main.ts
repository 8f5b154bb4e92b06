// Serves the shop of docs/testing.md on this machine alone.
import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import { createShop, PASSWORD } from './app.ts';

const { values } = parseArgs({
  options: { port: { type: 'string', default: '3000' }, broken: { type: 'boolean' }, renamed: { type: 'boolean' } },
});
const server = createShop(values).listen(Number(values.port), '127.0.0.1', () => {
  const { port } = server.address() as AddressInfo;
  console.log(`The shop is at http://localhost:${port}, and its password is ${PASSWORD}.`);
});
